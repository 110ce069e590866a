#include "sim/machine.h"

static double sum_over_kinds(const Interruptions *interruptions, Time shortest, bool by_length) {
    double sum = 0;
    for (size_t i = 0; i < interruptions->count; i++) {
        double length = distribution_mean(&interruptions->kinds[i].length);
        if (length >= (double)shortest) sum += (by_length ? length : 1) / (double)interruptions->kinds[i].every;
    }
    return sum;
}

double interruptions_rate(const Interruptions *interruptions, Time shortest) {
    return sum_over_kinds(interruptions, shortest, false);
}

double interruptions_load(const Interruptions *interruptions, Time shortest) {
    return sum_over_kinds(interruptions, shortest, true);
}

double machine_absent_share(const Machine *machine) {
    double load = interruptions_load(&machine->preemptions, SHORTEST_ABSENCE) +
                  interruptions_load(&machine->stalls, SHORTEST_ABSENCE);
    return load / (1 + load);
}
