import pytest
from django import forms
from django.forms.renderers import DjangoTemplates
from django.template import engines
from django.urls import NoReverseMatch
from pytest_django.asserts import assertHTMLEqual


def test_a_select_is_as_django_would_write_it():
    choices = [("", "None"), (1000, "<b>"), ('A "group"', [('"><i>', "Tom & Jo"), (True, "On")])]
    select = forms.Select(choices=choices)
    for chosen in (None, 1000, '"><i>'):
        assertHTMLEqual(select.render("a", chosen), select.render("a", chosen, renderer=DjangoTemplates()))


def test_a_remembered_address_follows_its_arguments():
    page = engines["django"].from_string("{% url 'studio:skill' id %}")
    assert [page.render({"id": each}) for each in (1, 1000, 1)] == ["/skills/1", "/skills/1000", "/skills/1"]
    with pytest.raises(NoReverseMatch):
        page.render({"id": None})
