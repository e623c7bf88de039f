#include "reports/shared/tone.h"

tone tone_of_verdict(fc_verdict verdict) {
    static const tone tones[FC_VERDICT_COUNT] = {
        [FC_PASS] = TONE_GOOD,        [FC_FASTER] = TONE_GOOD,  [FC_FAIL] = TONE_BAD,
        [FC_SLOWER] = TONE_BAD,       [FC_KNOWN] = TONE_UNSURE, [FC_INCONCLUSIVE] = TONE_UNSURE,
        [FC_UNAVAILABLE] = TONE_QUIET};
    return tones[verdict];
}
