"""`hird dev` follows every folder and package of a project."""

from tests.projects.shop import SHOP, manifest, write


def test_it_sees_dependencies_new_folders_and_manifests(dev, tmp_path):
    write(tmp_path, SHOP)
    session = dev(cwd=tmp_path / "shop/billing")
    session.expect("check", ok=True)
    write(tmp_path, {"payments/libs/money/round.hird": "pub fn up(n: Int) → Int = m\n"})
    session.expect("check", "round.hird", ok=False)
    write(tmp_path, SHOP)
    session.expect("check", ok=True)
    write(tmp_path, {"shop/a/b/c.hird": "use Extra.D\n"})
    session.expect("check", "C0023", ok=False)
    write(tmp_path, {"shop/hird.toml": SHOP["shop/hird.toml"] + 'extra = { path = "../extra" }\n'})
    session.expect("check", "C0161", ok=False)
    write(tmp_path, {"extra/d.hird": "", "extra/hird.toml": manifest("extra")})
    session.expect("check", ok=True)
