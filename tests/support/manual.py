"""The pages of the manual."""

from tests.support import REPO

PAGES = sorted(
    page
    for pattern in ("*.md", "docs/*.md", "runtime/*.md", "demo/**/README.md")
    for page in REPO.glob(pattern)
)
