"""The editor's choice of correlations."""

import shutil
from pathlib import Path

from playwright.sync_api import expect


def test_the_preview_follows_the_chosen_correlations(editor, page, tmp_path):
    survey = shutil.copy(Path(__file__).parents[2] / "docs/examples/survey.csv", tmp_path)
    page.set_default_timeout(120_000)
    page.goto(editor(survey).address)
    expect(page.locator(".status")).to_contain_text("Up to date", timeout=120_000)
    page.locator("select[data-key=correlation]").select_option("polychoric")
    expect(page.locator(".summary:not(.stale)")).to_contain_text("polychoric correlations", timeout=120_000)
