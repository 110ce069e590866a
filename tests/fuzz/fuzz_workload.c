// Whatever reads as a workload must also simulate, where that is quick.
#include "experiments/simulate/simulate.h"
#include "sim/plan.h"
#include "tests/unit/text_input.h"
#include "workloads/workload_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Input) input = input_of_bytes(data, size, NULL);
    g_autoptr(YamlFile) file = input ? yaml_file_read(input, NULL) : NULL;
    g_autoptr(Workload) workload = file ? workload_from_yaml(file, NULL) : NULL;
    if (!workload || !workload_finish(workload, NULL)) return 0;
    Study study = study_new(workload, size & 1);
    study.trials = study.threads = 1;
    Sampler sampler = {
        .type = size & 2 ? &POISSON_SAMPLER : &FIXED_SAMPLER, .period = MILLISECOND, .clock = (size & 4) != 0};
    Setup setup = {.sampler = sampler, .duration = 5 * MILLISECOND, .phase = RANDOM_PHASE, .seed = size};
    const IndexedTimeline *timeline = study_timeline(&study, &sampler, NULL);
    Plan plan;
    if (timeline && plan_outline(timeline, &setup, &plan, NULL) && plan.work < 1e6)
        g_free(simulate(&study, &setup, (Progress){0}, NULL));
    study_clear(&study);
    return 0;
}
