import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ordinal_affect import InputError, LimitError, mixed_model
from ordinal_affect.core.errors import MissingColumnError
from ordinal_affect.mixed import quoted
from ordinal_affect.mixed.formula import parse_formula, term_label


def labels(terms):
    return ["1"] * terms.intercept + [term_label(term) for term in terms.terms]


@pytest.mark.parametrize(
    ("text", "expected"),
    [  # as R's terms() gives them
        ("a*b*c", "1 a b c a:b a:c b:c a:b:c"),
        ("b:a + a", "1 a b:a"),
        ("(a + b + c)^2 - a:c", "1 a b c a:b b:c"),
        ("(a + b)/c", "1 a b a:b:c"),
        ("a/b/c", "1 a a:b a:b:c"),
        ("-1 + a", "a"),
        ("a +-1", "a"),
        ("0 + a + a", "a"),
        ("a*b - (a + b)", "1 a:b"),
        ("C(a) + factor(a) + log(`b c`)", "1 C(a) log(b c)"),
        ("a.b + `1`", "1 a.b 1"),
    ],
)
def test_terms_expand_as_in_r(text, expected):
    assert " ".join(labels(parse_formula(f"y ~ {text}", str).fixed)) == expected


def test_random_terms_expand_as_in_lme4():
    formula = parse_formula("y ~ (x || a/b) + x + (0 + x*z | c) + (1|a:b) + (1 | a:b)", str)
    assert labels(formula.fixed) == ["1", "x"]
    assert [(labels(t.effects), term_label(t.group), t.correlated) for t in formula.random] == [
        (["1", "x"], "a", False),
        (["1", "x"], "a:b", False),
        (["x", "z", "x:z"], "c", True),
        (["1"], "a:b", True),
    ]


@given(st.text(min_size=1))
def test_any_quoted_name_is_read_back(name):
    formula = parse_formula(f"y ~ factor({quoted(name)}) + (1 | {quoted(name)})", str)
    assert formula.fixed.variables[0].column == formula.groups[0].column == name


@pytest.mark.parametrize(
    "name", ["a b", "a`b", "a\\", "f(x)", "x)", "(", "0", ".", "a|b", "{x}", "'"]
)
def test_a_column_may_have_any_name(crossed, name):
    table = crossed.rename(columns={"mode": name})
    model = mixed_model(
        table, f"slider ~ {quoted(name)}", family="gaussian", spread=f"C({quoted(name)})"
    )
    assert model.coefficients.index[1] == f"{name}minor"


@pytest.mark.parametrize(
    "code",
    ["{}", "{{{}}}", "I({})", "log({})", "scale(loud, {})", "(1 | {})", "`{}`", "C(mode)[{}]"],
)
@pytest.mark.parametrize("setting", ["response", "terms", "spread"])
def test_a_formula_never_runs_code(crossed, code, setting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = {"response": "rating", "terms": "mode", "spread": "mode"}
    parts[setting] = code.format("open('ran', 'w')")
    with pytest.raises(InputError):
        mixed_model(crossed, "{response} ~ {terms}".format(**parts), spread=parts["spread"])
    assert not list(tmp_path.iterdir())


def test_a_name_is_only_ever_a_column(crossed):
    loud = crossed.pop("loud")  # noqa: F841
    with pytest.raises(MissingColumnError) as caught:
        mixed_model(crossed, "rating ~ loud")
    assert (caught.value.column, caught.value.setting) == ("loud", "formula")


@pytest.mark.parametrize(
    "text",
    [
        *(None, "", "()", "y", "~ a", "y ~", "y ~ a +", "y ~ a b", "y ~ (a", "y ~ a)", "y ~ `a"),
        *(
            "y + z ~ a",
            "y ~ a ~ b",
            "y ~ a | g",
            "y ~ a:(1 | g)",
            "y ~ ((1 | g) | h)",
            "y ~ (0 | g)",
        ),
        *("y ~ (1 | 1)", "y ~ a - (1 | g)", "y ~ .", "y ~ 2", "y ~ 'a'", "y ~ a^2", "y ~ a %in% b"),
        *("y ~ (a + b)^c", "y ~ log()", "y ~ log(a + 1)", "y ~ log(scale(a))", "cbind(y, n) ~ a"),
    ],
)
def test_a_malformed_formula_is_refused(text):
    with pytest.raises(InputError) as caught:
        parse_formula(text, str)
    assert caught.value.setting == "formula"


@given(st.text("ab1 0()|+-*:/^~`", max_size=14))
def test_any_text_is_read_or_refused(text):
    try:
        formula = parse_formula(f"y ~ {text}", str)
    except InputError as error:
        assert error.setting == "formula"
    else:
        assert formula.response.column == "y"


@pytest.mark.parametrize("sign", ["*", "+"])
def test_an_endless_formula_is_refused(sign):
    with pytest.raises(LimitError):
        mixed_model(pd.DataFrame(), "y ~ " + sign.join(f"x{at}" for at in range(2000)))
    with pytest.raises(LimitError):
        parse_formula("y ~ " + "*".join(f"x{at}" for at in range(40)), str)
