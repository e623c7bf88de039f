"""The faults that are planted in plugins/native/planted.c."""
import pytest

EACH = "for (size_t i = 0; i < n; i++) "
ONE_LOW = EACH + "out[i] = (char *)out[i] - 1"
CAP_64 = "count = skip >= 64 ? 0 : count < 64 - skip ? count : 64 - skip"


def fault(name, faults, depth=None, **parts):
    return pytest.param(parts, set(faults.split()), depth, id=name)


# The depth is the most that the first finding's stack may have.
PLANTED = [
    fault("cap-of-64", "truncated", 63, before=CAP_64),
    fault("cap-of-256", "truncated", 255, before="if (count > 256) count = 256"),
    fault("cap-of-65535", "truncated", 65534, before="if (count > 65535) count = 65535"),
    fault("cap-of-a-million", "truncated", 999999, before="if (count > 1000000) count = 1000000"),
    fault("skips-one-more", "wrong-start", 0, before="skip++"),
    fault("skips-one-less", "wrong-start", 0, before="skip -= skip > 0"),
    fault("ignores-skip", "wrong-start", 0, before="skip = 0"),
    fault("8-bit-skip", "wrong-start extra-frame", 0, before="skip &= 0xff"),
    fault("nothing-past-skip-254", "missing-frame", 254, before="if (skip > 254) return 0"),
    fault("count-includes-skip", "truncated missing-frame", 0,
          before="count = count > skip ? count - skip : 0"),
    fault("collapses-recursion", "missing-frame", 2,
          after=EACH + "while (i + 1 < n && out[i] == out[i + 1]) n = without(out, n, i)"),
    fault("drops-every-hundredth", "missing-frame truncated", 100,
          after="if (n > 100) n = without(out, n, 99)"),
    fault("one-byte-low", "wrong-location", 0, after=ONE_LOW),
    fault("one-byte-high-after-the-first", "wrong-location", 0,
          after=EACH + "out[i] = (char *)out[i] + (i > 0)"),
    fault("32-bit-addresses", "wrong-frame", 0,
          after=EACH + "out[i] = (void *)((uintptr_t)out[i] & 0xffffffff)"),
    fault("repeats-a-frame", "duplicate-frame", 8, after="if (n > 7) out[4] = out[3]"),
    fault("swaps-two-frames", "wrong-frame", 20,
          after="if (n > 20) { kept[0] = out[9]; out[9] = out[10]; out[10] = kept[0]; }"),
    fault("reports-its-own-frame", "extra-frame", 0,
          after="if (!skip && n < count) { memmove(out + 1, out, n++ * sizeof *out); "
                "out[0] = (char *)framecheck_capture + 1; }"),
    fault("wrong-on-the-first-call", "missing-frame", 0, before="if (calls == 1) return 0"),
    fault("wrong-on-call-50000", "missing-frame extra-frame",
          before="if (calls >= 50000) return 0"),
    fault("wrong-after-100000-calls", "missing-frame extra-frame",
          before="if (calls > 100000) return 0"),
    *(fault(f"only-at-depth-{depth}", "truncated extra-frame", depth, after=f"n -= n == {depth}")
      for depth in (150, 200, 777)),
    fault("stale-cache", "wrong-frame wrong-start duplicate-frame truncated",
          after="if (!skip && n == 7) { if (!kept_length++) memcpy(kept, out, 56); "
                "memcpy(out, kept, 56); }"),
    fault("writes-one-past", "overrun", 0, after="if (n == count) out[n] = out"),
    fault("writes-one-before", "overrun", 0, after="if (n) out[-1] = out[0]"),
    fault("claims-too-many", "overrun", 0, after="if (n == count) n++"),
    fault("crashes-when-deep", "crash", 1000, after="if (depth > 1000) abort()"),
    fault("spins-past-the-end", "hang", 0, after="while (skip > depth && count) calls = calls + 1"),
]
