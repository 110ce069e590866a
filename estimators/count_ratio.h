// The ratio of the means behind two Poisson counts.
#pragma once

// The logarithm of its lower confidence limit, with the normal tail beyond `z` left below it. The counts may be
// effective ones. It is -INFINITY for a `count` of 1 or less. Swap the counts and the sign for the upper limit.
double lowest_log_count_ratio(double count, double other, double z);
