#include "reports/shared/tone.h"
#include "support/text.h"

tone tone_of_verdict(const char *verdict) {
    static const struct {
        const char *verdict;
        tone mood;
    } tones[] = {{"pass", TONE_GOOD},  {"faster", TONE_GOOD},      {"fail", TONE_BAD},
                 {"slower", TONE_BAD}, {"known", TONE_UNSURE},     {"inconclusive", TONE_UNSURE},
                 {"same", TONE_PLAIN}, {"unavailable", TONE_QUIET}};
    for (size_t i = 0; i < FC_COUNT(tones); i++)
        if (text_equal(verdict, tones[i].verdict))
            return tones[i].mood;
    return TONE_PLAIN;
}
