#include "samples/formats/perf_line.h"

// perf pads a period to ten columns, which tells it from a thread's id where there is no time between them.
enum { MOST_DIGITS = 19, PERIOD_COLUMNS = 10, MOST_LEADING_WORDS = 16, ADDRESS_COLUMNS = 16 };
#define MOST_SECONDS 4600000000

static inline bool is_digit(char character) {
    return (unsigned char)(character - '0') < 10;
}

static inline char *skip_blanks(char *at, const char *end) {
    while (end - at >= 4 && memcmp(at, "    ", 4) == 0) at += 4;
    while (is_blank(*at)) at++;
    return at;
}

static inline Piece word_at(char *at, const char *end) {
    char *start = at = skip_blanks(at, end);
    while ((unsigned char)*at > ' ' || (*at && !is_blank(*at))) at++;
    return (Piece){start, at - start};
}

static inline char *end_of(Piece piece) {
    return piece.start + piece.length;
}

// Returns the end of the digits, which is `at` where there are none.
static inline char *read_digits(char *at, uint64_t *number) {
    uint64_t value = 0;
    for (const char *limit = at + MOST_DIGITS; is_digit(*at) && at != limit; at++) value = 10 * value + (*at - '0');
    *number = value;
    return at;
}

static bool read_number(Piece word, uint64_t *number) {
    return word.length > 0 && read_digits(word.start, number) == end_of(word);
}

static bool read_time(Piece word, int64_t *time_ns) {
    uint64_t seconds, fraction;
    char *point = read_digits(word.start, &seconds);
    if (point == word.start || *point != '.' || seconds > MOST_SECONDS) return false;
    char *colon = read_digits(point + 1, &fraction);
    if (colon == point + 1 || colon + 1 != end_of(word)) return false;
    for (ptrdiff_t digits = colon - point - 1; digits != 9; digits += digits < 9 ? 1 : -1)
        fraction = digits < 9 ? fraction * 10 : fraction / 10;
    *time_ns = (int64_t)(seconds * 1000000000 + fraction);
    return true;
}

// perf writes -1 for a thread that has gone.
static inline char *read_id(char *at, int32_t *id) {
    uint64_t number;
    char *digits = at + (*at == '-'), *end = read_digits(digits, &number);
    *id = digits == at ? (int32_t)(number & INT32_MAX) : NO_ID;
    return end > digits ? end : NULL;
}

static inline bool read_thread(Piece word, PerfHeader *header) {
    int32_t pid = NO_ID, tid;
    char *end = read_id(word.start, &tid);
    if (end && *end == '/') {
        pid = tid;
        end = read_id(end + 1, &tid);
    }
    if (end != end_of(word)) return false;
    header->pid = pid;
    header->source.tid = tid;
    return true;
}

static inline bool read_cpu(Piece word, PerfHeader *header) {
    int32_t cpu;
    if (*word.start != '[' || end_of(word)[-1] != ']' || read_id(word.start + 1, &cpu) != end_of(word) - 1)
        return false;
    header->source.cpu = cpu;
    return true;
}

// A name can hold spaces and numbers, so the words before the time are read from the right.
static void read_leading_words(const Piece *words, size_t count, PerfHeader *header) {
    bool has_mode = count > 2 && words[count - 1].length == 1 && strchr("KUHGg", *words[count - 1].start);
    count -= has_mode;
    if (count > 0 && read_cpu(words[count - 1], header)) count--;
    if (count > 0 && read_thread(words[count - 1], header)) count--;
    if (count > 0) header->comm = (Piece){words[0].start, end_of(words[count - 1]) - words[0].start};
}

static void read_after_time(char *at, PerfHeader *header) {
    Piece word = word_at(at, header->rest.end);
    uint64_t period;
    if (read_number(word, &period)) {
        Piece next = word_at(end_of(word), header->rest.end);
        // An address can be all digits too, but perf pads it further.
        if ((next.length && end_of(next)[-1] == ':') || end_of(word) - at <= PERIOD_COLUMNS + 2) {
            header->period = (double)period;
            at = end_of(word);
            word = next;
        }
    }
    if (word.length > 1 && end_of(word)[-1] == ':') {
        header->event = (Piece){word.start, word.length - 1};
        at = end_of(word);
    }
    header->rest.start = at;
}

// The last of the words is the event.
static void read_without_time(const Piece *words, size_t count, PerfHeader *header) {
    Piece event = words[--count];
    header->event = (Piece){event.start, event.length - 1};
    header->rest.start = end_of(event);
    uint64_t period;
    if (count > 1 && read_number(words[count - 1], &period) &&
        (read_cpu(words[count - 2], header) || read_thread(words[count - 2], header) ||
         end_of(words[count - 1]) - end_of(words[count - 2]) > PERIOD_COLUMNS)) {
        header->period = (double)period;
        count--;
    }
    read_leading_words(words, count, header);
}

static bool read_thread_alone(const Piece *words, size_t count, PerfHeader *header) {
    for (size_t i = 1; i < count; i++) {
        if (end_of(words[i]) - end_of(words[i - 1]) > ADDRESS_COLUMNS) return false;
        if (!read_thread(words[i], header)) continue;
        size_t used = i + 1 + (i + 1 < count && read_cpu(words[i + 1], header));
        read_leading_words(words, used, header);
        header->rest.start = end_of(words[used - 1]);
        return true;
    }
    return false;
}

static bool ends_like_id(Piece word) {
    return is_digit(end_of(word)[-1]) || end_of(word)[-1] == ']';
}

bool perf_parse_header(Line line, PerfHeader *header) {
    *header = (PerfHeader){.pid = NO_ID, .source = {NO_ID, NO_ID}, .time_ns = NO_TIME, .period = 1, .rest = line};
    Piece words[MOST_LEADING_WORDS];
    size_t count = 0, to_event = 0;
    for (char *at = line.start; at < line.end && count < MOST_LEADING_WORDS; at = end_of(words[count++])) {
        Piece word = words[count] = word_at(at, line.end);
        if (word.length < 2 || end_of(word)[-1] != ':') continue;
        if (read_time(word, &header->time_ns)) {
            read_leading_words(words, count, header);
            read_after_time(end_of(word), header);
            return true;
        }
        // A command's name can hold a colon too, but not after a number.
        if (count > 0 && (to_event == 0 || !ends_like_id(words[to_event - 2]))) to_event = count + 1;
    }
    if (to_event) read_without_time(words, to_event, header);
    return to_event || read_thread_alone(words, count, header);
}

char *perf_skip_address(Line line) {
    char *address = skip_blanks(line.start + (*line.start == '\t'), line.end), *at = address;
    while (g_ascii_isxdigit(*at)) at++;
    return at > address && (is_blank(*at) || !*at) ? skip_blanks(at, line.end) : NULL;
}

// The bracket that opens the group which ends the frame. A library can be "(/lib/a.so (deleted))".
static char *find_library(Line frame) {
    if (frame.end == frame.start || frame.end[-1] != ')') return NULL;
    char *open = memrchr(frame.start, '(', frame.end - frame.start);
    // Each further closing bracket belongs to an inner group, so the library opens one bracket earlier.
    for (char *close = frame.end - 1; open && (close = memrchr(open, ')', close - open));)
        open = memrchr(frame.start, '(', open - frame.start);
    return open && (open == frame.start || is_blank(open[-1])) ? open : NULL;
}

Piece perf_symbol(Line frame, bool *has_library) {
    char *library = find_library(frame), *end = library ? library : frame.end;
    *has_library = library != NULL;
    while (end > frame.start && is_blank(end[-1])) end--;
    char *offset = end;
    while (offset > frame.start && g_ascii_isxdigit(offset[-1])) offset--;
    if (offset < end && offset - frame.start > 3 && memcmp(offset - 3, "+0x", 3) == 0) end = offset - 3;
    return (Piece){frame.start, end - frame.start};
}

// The library closes a frame. Without one, the fields that can follow are known by their labels.
static char *end_of_frame(Line rest) {
    for (char *open = rest.end; (open = memrchr(rest.start, '(', open - rest.start));) {
        if (open == rest.start || open[-1] != ' ' || (open[1] != '/' && open[1] != '[')) continue;
        for (int depth = 0; open < rest.end; open++)
            if ((depth += (*open == '(') - (*open == ')')) == 0) return open + 1;
        break;
    }
    static const char *const LABELS[] = {" ABI:", " ilen: ", " insn: "};
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) {
        char *label = g_strstr_len(rest.start, rest.end - rest.start, LABELS[i]);
        if (label) rest.end = label;
    }
    return rest.end;
}

// The last number that is padded as an address is, and has more after it. A name such as "add" has no padding.
static Piece find_address(Line line) {
    Piece address = {0};
    for (char *at = line.start; at < line.end;) {
        Piece word = word_at(at, line.end);
        bool is_padded = end_of(word) - at >= ADDRESS_COLUMNS + (at > line.start);
        if (is_padded && end_of(word) < line.end && strspn(word.start, "0123456789abcdef") == word.length)
            address = word;
        at = end_of(word);
    }
    return address;
}

Line perf_find_frame(Line rest) {
    rest.end = end_of_frame(rest);
    Piece address = find_address(rest);
    char *symbol = address.start ? skip_blanks(end_of(address), rest.end) : perf_skip_address(rest);
    return (Line){symbol ? MIN(symbol, rest.end) : rest.end, rest.end};
}

Piece perf_bare_command(Line line) {
    char *start = skip_blanks(line.start, line.end), *address = find_address(line).start;
    char *end = address ? address : line.end;
    while (end > start && is_blank(end[-1])) end--;
    return (Piece){start, end - start};
}
