"""Properties of the shape parser and of the shrinker."""
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import run
from vm_model import expand, frames_of, listed, plant, truth

KINDS = ["method", "cfunc", "hidden"]
links = st.sampled_from(KINDS + ["method:same", "cfunc:same", "method:0", "method:4294967295"])
separators = st.sampled_from([" ", ",", " , ", "\t", "\r\n", "\u00a0"])


@st.composite
def sequences(draw, items):
    """A shape as someone might type it, with the links that it means."""
    parts = draw(st.lists(items, max_size=4))
    return draw(separators).join(text for text, _ in parts), [x for _, some in parts for x in some]


@st.composite
def repeated(draw, items):
    (text, meaning), times = draw(sequences(items)), draw(st.integers(0, 4))
    return f"({text}){draw(st.sampled_from(['*', ' * ']))}{times}", meaning * times


typed_links = st.builds(lambda link, case: (case(link), [link]), links,
                        st.sampled_from([str.lower, str.upper, str.title]))
shapes = sequences(st.recursive(typed_links, repeated, max_leaves=8))


@given(shapes)
def test_a_shape_means_what_was_typed_and_prints_back(shape):
    text, meaning = shape
    result = run("check", "vm/ruby-3.0.0", "--shape", f"{text} method hidden", "--skip", 1,
                 "--count", "all", expect=1)
    [finding] = result.findings
    assert expand(finding["shape"]) == meaning + ["method", "hidden"]
    assert listed(finding["expected"]) == truth(frames_of(finding["shape"]), 1, None)


@given(st.lists(st.sampled_from(KINDS + list("()*:, 0-é") + ["9" * 7, "9" * 30, "same"])))
def test_any_text_is_a_shape_or_an_error_with_its_place(pieces):
    result = run("check", "vm/innermost-outward", f"--shape={''.join(pieces)}", "--skip", 0,
                 "--count", 1)
    assert result.code == 0 or (result.code == 2 and "column" in result.stderr)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(KINDS), min_size=1, max_size=3), st.integers(0, 3),
       st.lists(st.sampled_from(KINDS), max_size=30), st.integers(0, 200))
def test_shrinking_ends_at_the_cause_and_never_at_another_fault(tmp_path_factory, cause, skip,
                                                                padding, run_length):
    wanted = ", ".join(f"FC_{kind.upper()}" for kind in cause)
    plugin = plant(tmp_path_factory.mktemp("shrink"), before=f"""
        static const uint32_t wanted[] = {{{wanted}}};
        size_t matched = 0;
        for (size_t i = 0; i < depth && matched < {len(cause)}; i++)
            matched += f[i].kind == wanted[matched];
        if (matched == {len(cause)} && skip >= {skip})
            return -2;
        if (depth < {len(cause)})
            abort();""")
    shape = " ".join([*padding, *cause, f"cfunc*{run_length}", *padding])
    [finding] = run("check", plugin, "--shape", shape, expect=1).findings
    assert (finding["fault"], expand(finding["shape"])) == ("wrong-end", cause)
    assert (finding["skip"], finding["count"]) == (skip, None)
