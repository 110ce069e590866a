// Spends three quarters of 0.3 s of CPU time in heavy.
#include <time.h>

static volatile unsigned long sink;

static void heavy(void) {
    for (int i = 0; i < 300000; i++) sink = sink * sink % 1000003 + 1;
}

static void light(void) {
    for (int i = 0; i < 100000; i++) sink = sink * sink % 1000003 + 2;
}

int main(void) {
    while (clock() < CLOCKS_PER_SEC * 3 / 10) {
        heavy();
        light();
    }
    return 0;
}
