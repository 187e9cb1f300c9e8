import pytest
from pydantic import TypeAdapter

from pcareport.document.environment import environment
from pcareport.document.messages import reading_sentences
from pcareport.plan import findings
from pcareport.read import findings as of_files
from pcareport.support.finding import Finding

CLASSES = [
    value
    for module in (findings, of_files)
    for name, value in vars(module).items()
    if isinstance(value, type)
    and issubclass(value, Finding)
    and value.__module__ == module.__name__
    and not name.startswith(("_", "About"))
]


def test_each_finding_has_a_macro_and_each_macro_a_finding():
    macros = vars(environment(None).get_template("reading.j2").module)
    assert {kind.code for kind in CLASSES} == {name for name in macros if not name.startswith("_")}


@pytest.mark.parametrize("kind", CLASSES)
def test_the_evidence_has_a_schema(kind):
    properties = TypeAdapter(kind).json_schema()["properties"]
    assert all(field.keys() & {"type", "anyOf", "$ref"} for field in properties.values())


def test_a_warning_stays_one_beside_shared_evidence():
    (found,) = findings.CodedColumns.if_any(["a", "b"], [1])
    assert (found.level, found.evidence, found.one) == ("warning", {"columns": ["b"], "count": 1}, True)


@pytest.mark.parametrize(("count", "has_more"), [(3, False), (4, True)])
def test_a_sentence_spells_out_only_the_first_examples(count, has_more):
    copies = [findings.CopiedColumn(f"x{at}", "y") for at in range(count)]
    sentences = reading_sentences(findings.CopiedColumns(copies, count))
    assert sentences.count("is an exact copy of y") == 3
    assert ("There are more" in sentences) == has_more
