// A square wave with edges at x[e], as fractions of its cycle, has the Fourier coefficients
//
//     c[k] = sum over e of +-exp(-2 pi i k x[e]) / (2 pi i k),    + for a rise and - for a fall.
//
// Check value: one pulse of width p has |c[k]| = sin(pi k p) / (pi k).
#include "sim/theory/waves.h"

#include "base/arithmetic.h"

enum { MOST_EDGES = 1 << 20 };

static void add_pulse(Waves *waves, Wave *wave, Time rise, Time fall) {
    GArray *edges = wave->edges;
    wave->share += (double)(fall - rise) / (double)waves->cycle;
    if (edges->len > 0 && g_array_index(edges, Time, edges->len - 1) == rise) {
        g_array_index(edges, Time, edges->len - 1) = fall;
        return;
    }
    g_array_append_vals(edges, (Time[]){rise, fall}, 2);
    waves->edge_count += 2;
}

Waves *waves_new(const IndexedTimeline *timeline) {
    const Labels *labels = timeline->labels;
    g_autoptr(Waves) waves = g_new(Waves, 1);
    *waves = (Waves){.cycle = guide_length(&timeline->ticks),
                     .count = labels->function_count,
                     .waves = g_new0(Wave, labels->function_count)};
    for (size_t i = 0; i < waves->count; i++) waves->waves[i].edges = g_array_sized_new(false, false, sizeof(Time), 2);
    for (size_t i = 0; i < timeline->ticks.count; i++) {
        Segment segment = timeline_segment(timeline, i);
        Label label = timeline->true_label[segment.activity];
        if (label == LABEL_NONE || segment.ticks_begin == segment.ticks_end) continue;
        for (size_t credit = labels->first_credited[label]; credit < labels->first_credited[label + 1]; credit++)
            add_pulse(waves, &waves->waves[labels->credited[credit]], segment.ticks_begin, segment.ticks_end);
        if (waves->edge_count > MOST_EDGES) return NULL;
    }
    return g_steal_pointer(&waves);
}

void waves_free(Waves *waves) {
    if (!waves) return;
    for (size_t i = 0; i < waves->count; i++) g_array_unref(waves->waves[i].edges);
    g_free(waves->waves);
    g_free(waves->power);
    g_free(waves);
}

typedef double Pair __attribute__((vector_size(16))); // a pulse's rise and fall

static void turn_of(const Time *pulse, size_t harmonic, Time cycle, Pair *cosine, Pair *sine) {
    for (int i = 0; i < 2; i++) {
        double angle = 2 * M_PI * (double)(uint64_t)((Wide)pulse[i] * harmonic % (Wide)cycle) / (double)cycle;
        (*cosine)[i] = cos(angle);
        (*sine)[i] = sin(angle);
    }
}

static void extend_wave(Waves *waves, size_t function, size_t first, size_t count) {
    const GArray *edges = waves->waves[function].edges;
    g_autofree Pair *real = g_new0(Pair, count), *imaginary = g_new0(Pair, count);
    for (size_t edge = 0; edge < edges->len; edge += 2) {
        Pair cosine, sine, step_cosine, step_sine;
        turn_of(&g_array_index(edges, Time, edge), first, waves->cycle, &cosine, &sine);
        turn_of(&g_array_index(edges, Time, edge), 1, waves->cycle, &step_cosine, &step_sine);
        for (size_t i = 0; i < count; i++) {
            real[i] += cosine;
            imaginary[i] += sine;
            Pair turned = cosine * step_cosine - sine * step_sine;
            sine = cosine * step_sine + sine * step_cosine;
            cosine = turned;
        }
    }
    for (size_t i = 0; i < count; i++)
        waves->power[(first + i - 1) * waves->count + function] =
            (square(real[i][0] - real[i][1]) + square(imaginary[i][0] - imaginary[i][1])) /
            (2 * square(M_PI * (double)(first + i)));
}

void waves_extend(Waves *waves, size_t harmonics) {
    // Always by doubling, so that the rounding does not depend on who asked for what before.
    while (waves->harmonics < harmonics) {
        size_t more = MAX(waves->harmonics, 64);
        waves->power = g_renew(double, waves->power, (waves->harmonics + more) * waves->count);
        for (size_t function = 0; function < waves->count; function++)
            extend_wave(waves, function, waves->harmonics + 1, more);
        waves->harmonics += more;
    }
}
