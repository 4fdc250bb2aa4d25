"""Codes for manifests, dependencies and locks. Their examples would not be Hirð."""

from typing import Final

from hird_queries.explain.entry import Entry

ENTRIES: Final = (
    Entry(
        "C0160",
        "Bad manifest",
        "`hird.toml` is TOML in UTF-8, with a `name` under `[package]`. Each entry of"
        " `[dependencies]` has a `path`, or else a `git` address and at most one of `tag`, `branch`"
        " and `rev`. Each `[[rule]]` has a `name` and a `tool`. No unknown key is allowed.",
        "A misspelt key would otherwise be ignored, and another program built than was meant.",
    ),
    Entry(
        "C0161",
        "Missing dependency",
        "A dependency is a folder or a git commit with a `hird.toml` that gives the same name. A"
        " git dependency must have been fetched by `hird deps`.",
        "Checking never uses the network, so it cannot fetch what is missing.",
    ),
    Entry(
        "C0162",
        "Cyclic dependency",
        "No package depends on itself, directly or through others.",
        "Each package can then be checked and released before those that use it.",
    ),
    Entry(
        "C0163",
        "Clash of names",
        "A program has one package of each name, and one file for each module. No folder of"
        " modules has the name of a dependency, and neither is named `std`. Two `use`"
        " lines do not bind one qualifier to modules of different folders or packages.",
        "A path in a `use` means one module, and an effect graph names each module once.",
    ),
    Entry(
        "C0164",
        "Stale lock",
        "`hird.lock` pins exactly the git dependencies that the manifests ask for, at the addresses"
        " and tags, branches or revisions that they give. `hird deps` brings it up to date.",
        "The code that is checked is the code that the manifests and the lock both describe.",
    ),
    Entry(
        "C0165",
        "Bad lock",
        "`hird.lock` is as `hird deps` writes it, in a version that this compiler reads.",
        "A lock with a merge conflict in it, or from a later compiler, pins nothing for sure.",
    ),
)
