// A harmonic's gain under the staggered sampler, on average over its timers' periods and phases.
#pragma once

// The harmonic turns `turns` times between samples of a timer of the mean rate, which takes `samples` in the window.
// `mean` is its mean over the window, and `end` its value at the window's ends. The result is one timer's share of
// the gain, times the square of the number of timers.
double staggered_gain(double turns, double samples, double mean, double end);

// No harmonic from `turns` on has a gain further than this from that of independent samples, as a multiple of that.
double staggered_gain_spread(double turns);
