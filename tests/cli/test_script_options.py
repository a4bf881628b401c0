from click.testing import CliRunner

from wci_sim.cli import main


def test_run_takes_routes_init_scripts_and_limits_and_shows_values_and_stacks(tmp_path):
    (tmp_path / "index.html").write_text("<script src=https://cdn.example/lib.js></script>")
    (tmp_path / "cdn").mkdir()
    (tmp_path / "cdn/lib.js").write_text("answer = 7 * factor; function fail() { null.x }")
    (tmp_path / "init.js").write_text("factor = 6")
    options = ["--scripts", f"--route=https://cdn.example={tmp_path / 'cdn'}", f"--init-script={tmp_path / 'init.js'}"]

    def run(source, *more):
        return CliRunner().invoke(
            main, ["run", str(tmp_path), "-", *options, *more], input=f'{{"evaluate": "{source}"}}'
        )

    assert "gives 42" in run("answer").stdout
    failed = run("void setTimeout(() => fail())")
    assert (failed.exit_code, "at fail (https://cdn.example/lib.js:1:" in failed.stdout) == (1, True)
    assert "over 0 requests" in run("fetch('/')", "--script-limit", "requests=0").stderr
    for bad in ("--script-limit=seconds", "--script-limit=hours=1", "--route=cdn", "--init-script=none.js"):
        refused = run("1", bad)
        assert (refused.exit_code, len(refused.stderr.splitlines())) == (2, 1)


def test_a_text_that_never_comes_fails_its_step_and_shows_the_page(tmp_path):
    (tmp_path / "index.html").write_text("<body><script>setTimeout(() => document.body.append('Saved'), 900)</script>")
    steps = '{"wait_for": "Saved"}\n{"wait_for": "Paid", "timeout": 1}'
    done = CliRunner().invoke(main, ["run", str(tmp_path), "-", "--scripts"], input=steps)
    assert (done.exit_code, done.stdout.splitlines()[-1].strip()) == (1, "Saved")
    assert '"Paid" did not appear within 1 second.' in done.stdout
