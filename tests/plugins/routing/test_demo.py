import re
from pathlib import Path

from saltus_routing import demo

ROOT = Path(__file__).parents[3]


def test_the_demo_fits_one_screen_and_its_option_beats_both_rivals(cli):
    status, out, _ = cli("demo")
    lines = out.splitlines()
    assert status == 0 and len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "<settle 1 (beside)> insert" in out
    savings, naive, found = (int(n.replace(",", "")) for n in re.findall(r"  (\d+,\d{3})", out))
    assert found < min(savings, naive)
    assert f"{found:,}  {1 - found / savings:.1%} shorter" in out


def test_a_loss_is_called_one():
    assert demo.compared(103, 100) == "3.0% longer"
    assert demo.compared(float("inf"), 100) == "overloaded"


def test_the_quoted_figures_are_those_of_the_results():
    results = (ROOT / "docs/results.md").read_text("utf-8")
    row = next(line for line in results.splitlines() if "Uchoa" in line)
    measured = {f"{float(each):.1f}%" for each in re.findall(r"([\d.]+)%", row)}
    quoted = set(re.findall(r"[\d.]+%", demo.QUOTED))
    assert len(quoted) == 2 and quoted <= measured
