"""The results of tests as JUnit XML, which CI services read."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hird_service.report.printable import as_lines, printable, printable_lines
from hird_service.report.test_results import Result, explanation, failed_count


def junit_xml(results: Sequence[Result]) -> bytes:
    """A suite for each module. XML cannot hold control characters, so they are made visible."""
    root = Element("testsuites", _totals(results))
    for module, group in groupby(results, lambda result: printable(result["module"])):
        own = list(group)
        suite = SubElement(root, "testsuite", {"name": module, **_totals(own)})
        for result in own:
            place = {"file": printable(result["file"]), "line": str(result["line"])}
            names = {"name": printable(result["name"]), "classname": module}
            case = SubElement(suite, "testcase", {**names, **place, "time": _seconds([result])})
            if failure := result.get("failure"):
                headline = printable(failure["message"].partition("\n")[0])
                element = SubElement(case, "failure", message=headline, type=failure["kind"])
                element.text = as_lines(explanation(result))
            if result["output"]:
                SubElement(case, "system-out").text = printable_lines("\n".join(result["output"]))
    return _document(root)


def junit_error(message: str) -> bytes:
    """For a run in which no test could start."""
    totals = {"tests": "1", "failures": "0", "errors": "1"}
    root = Element("testsuites", totals)
    case = SubElement(SubElement(root, "testsuite", totals, name="hird"), "testcase", name="build")
    SubElement(case, "error", message=printable(message))
    return _document(root)


def _totals(results: Sequence[Result]) -> dict[str, str]:
    counts = {"tests": str(len(results)), "failures": str(failed_count(results)), "errors": "0"}
    return {**counts, "time": _seconds(results)}


def _seconds(results: Sequence[Result]) -> str:
    return f"{sum(result['ms'] for result in results) / 1000:.3f}"


def _document(root: Element) -> bytes:
    indent(root)
    text: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return text + b"\n"
