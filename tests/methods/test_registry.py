import pytest

from spamtrainer.errors import Problem
from spamtrainer.methods.registry import NAMES, Recipe, method_class


@pytest.mark.parametrize("name", NAMES)
def test_a_method_has_the_name_it_is_listed_under(name):
    assert method_class(name).name == Recipe.of(name).label == name


def test_a_label_names_the_changed_options():
    recipe = Recipe.of("graham", {"threshold": "5", "case_sensitive": "yes", "ham_bias": "1.5"})
    assert recipe.label == "graham:case_sensitive=true,ham_bias=1.5"


@pytest.mark.parametrize(
    ("name", "changes", "remedy"),
    [
        ("bayes", {}, "adaptive, fisher, robinson, graham, bublitz, bernoulli, multinomial"),
        ("multinomial", {"s": 1}, "count, alpha"),
        ("robinson", {"s": 0}, "from 0.001 to 100"),
        ("robinson", {"s": "nan"}, "from 0.001 to 100"),
        ("bublitz", {"totals": "words"}, "messages, tokens"),
        ("bernoulli", {"alpha": 2}, "alpha below beta"),
    ],
)
def test_a_refusal_gives_the_valid_choices(name, changes, remedy):
    with pytest.raises(Problem, match=remedy):
        Recipe.of(name, changes)
