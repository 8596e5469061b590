"""An analysis in plain words."""

from textwrap import fill

from certify.contagion.inference.analysis import Analysis, Data
from certify.contagion.inference.checks import STRONG, Check
from certify.contagion.inference.shuffles import Redraw
from certify.contagion.inference.tails import LEAST_P_VALUE

HEADLINES = {
    "contagion": "Contagion",
    "other-causes": "Other causes may be at work",
    "not-detected": "No contagion detected",
    "uninformative": "These data cannot tell",
}
CHECKS = {"drift": "drift", "unbounded_contagion": "unbounded contagion", "timing": "timing"}
_LEAST_APPROXIMATE = 0.001
_APPROXIMATE = (
    "The p-value is approximate: successive changes share a measurement, so with noise they are "
    "not quite a Markov chain."
)


def p_text(p_value: float) -> str:
    """Two significant digits, and more where rounding would cross a customary level."""
    if p_value < 10 * LEAST_P_VALUE:
        return f"below {10 * LEAST_P_VALUE:g}"
    short = f"{p_value:.2g}"
    return f"{p_value:.4g}" if float(short) in (0.01, 0.05, 0.1) else short


def p_is(p_value: float) -> str:
    return f"p = {p_text(p_value)}".replace("= below", "<")


def approximate_p_is(p_value: float) -> str:
    """The far tail of a normal approximation means nothing."""
    return f"p < {_LEAST_APPROXIMATE:g}" if p_value < _LEAST_APPROXIMATE else p_is(p_value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def status_of(name: str, check: Check) -> str:
    if name == "drift":
        return "not found" if check.passed else "allowed for"
    return {True: "passed", False: "failed", None: "does not apply"}[check.passed]


def behaviour_of(data: Data) -> str:
    return data.behaviour or "the behaviour"


def sizes(result: Analysis) -> str:
    data, waves = result.data, counted(len(result.data.waves), "wave")
    if data.tabulated:
        return f"{counted(result.dyads, 'dyad')} and {waves}"
    groups = f" in {data.groups:,} groups" * (data.groups > 1)
    undirected = data.mutual_share == 1
    ties = (
        counted(result.dyads // 2, "undirected tie") if undirected else counted(result.dyads, "tie")
    )
    ties += " at first" * data.ties_change
    return f"{data.people:,} {data.units}{groups}, {ties} and {waves}"


def assumptions(result: Analysis) -> list[str]:
    data = result.data
    if result.verdict == "uninformative":
        return [
            "The association is the effect of exposure only if nothing unmeasured bears on both "
            "who is exposed and who changes. Those who are tied are usually alike in such ways.",
            f"The interval takes the {data.units} to be independent, given their exposure.",
        ]
    shared = "each group shares" if data.groups > 1 else "all share"
    history = f"and on any trend, season or memory that {shared}."
    if result.method == Redraw.name:
        history = "in the same way at every wave. No drift was found, and too few sequences were "
        history += "alike for the test that allows for one."
    return [
        "Hidden traits may be anything, but they do not change during the study.",
        f"Without influence, the next state depends on traits and the present state, {history}",
        f"Anything else that tied {data.units} share reaches both at the same time. An event that "
        "reaches them one wave apart would look like contagion.",
        "Ties may depend on traits and on the states up to when they were recorded, but not on "
        "later states.",
        "The effect is that on the behaviour as recorded. Errors of recording bring it nearer to "
        "zero than the effect on the behaviour itself.",
        "Whether a value is missing may depend on traits, but not on the behaviour at the time.",
    ]


def conclusion(result: Analysis) -> str:
    if result.verdict == "uninformative":
        return result.reason
    p = f"({p_is(result.p_value)})"
    if result.verdict == "contagion":
        timing = approximate_p_is(result.checks["timing"].p_value or 0)
        lead = (
            f"Hidden traits alone are ruled out {p}, and the association is stronger a wave later "
            f"than within a wave ({timing})."
        )
    elif result.verdict == "not-detected":
        lead = f"Hidden traits alone are not ruled out {p}."
    elif result.p_value <= result.alpha:
        lead = f"Hidden traits alone are ruled out {p}, but this does not show contagion."
    else:
        lead = f"The test finds no contagion {p}."
    if result.data.of_changes and result.p_value <= result.alpha:
        return f"{lead} {result.reason} {_APPROXIMATE}"
    return f"{lead} {result.reason}"


def effect_meaning(data: Data) -> str:
    if len(data.levels) == 2:
        return (
            "the change in a target's probability of being in state 1 a wave later, when one of "
            "its sources is in state 1 rather than 0"
        )
    if data.ordered:
        return (
            "the change in a target's expected level a wave later, when one of its sources is one "
            "level higher"
        )
    return (
        "the rise in a target's probability of being in a category a wave later, when one of its "
        "sources is in that category rather than another"
    )


def _interval(result: Analysis, low: float, high: float, digits: int) -> str:
    return f"{100 * (1 - result.alpha):g}% interval {low:z.{digits}f} to {high:z.{digits}f}"


def effect_text(result: Analysis) -> str | None:
    if not (effect := result.effect):
        return None
    if effect.estimate is None:
        return "No source changed for one wave and changed back, so any effect is possible."
    text = (
        f"The average effect of one source is {effect.estimate:z.3f} "
        f"({_interval(result, effect.low, effect.high, 3)}): {effect_meaning(result.data)}."
    )
    if result.checks["timing"].passed is False:
        text += " Here it may reflect the other causes, and not influence."
    if result.z_scores["same_wave"] > STRONG:
        return (
            f"{text} Tied {result.data.units} move together within a wave, which lowers the "
            "estimate and widens the interval; influence faster than the waves is not counted."
        )
    if effect.says_little:
        return f"{text} So wide an interval says almost nothing: these data are too few."
    if result.verdict == "contagion" and effect.low <= 0 <= effect.high:
        return f"{text} The interval reaches 0 because it uses less of the data than the test."
    return text


def association_text(result: Analysis) -> str | None:
    if not (found := result.association):
        return result.no_association and f"No association is given: {result.no_association}."
    nearer = "the interval already includes 1"
    if found.e_value_of_interval > 1:
        nearer = f"{found.e_value_of_interval:.2f} would bring the interval to 1"
    return (
        f"Among {result.data.units} at risk, those with {found.exposure} had {found.estimate:.2f} "
        f"times the risk of {found.outcome} by the next wave "
        f"({_interval(result, found.low, found.high, 2)}), adjusted for "
        f"{listed(found.adjusted_for)}. This is not evidence of contagion: a hidden trait linked "
        f"to both by risk ratios of {found.e_value:.2f} (the E-value) could explain it; {nearer}."
    )


def summary(result: Analysis) -> str:
    data, signs = result.data, None
    if result.checks and result.sign_tests:
        tests = (f"{name} {p_is(t.p_value)}" for name, t in result.sign_tests.items())
        signs = f"{', '.join(tests)}, on {counted(result.disjoint_dyads, 'disjoint pair')}"
    about = f"{data.behaviour}: " if data.behaviour else ""
    lines = {
        "Verdict": result.verdict,
        "Why": conclusion(result),
        "Effect": effect_text(result),
        "Association": association_text(result),
        "Strength": result.strength.finding if result.verdict == "contagion" else None,
        "Next": result.next_step,
        "Checks": "; ".join(f"{CHECKS[n]} {status_of(n, c)}" for n, c in result.checks.items()),
        "Sign tests": signs,
        "Data": " ".join(
            [f"{about}{sizes(result)}.", data.direction, data.binarizing, *data.notes]
        ),
        "Dropped": "; ".join(f"{why}: {n:,}" for why, n in result.dropped.items()),
    }
    return "\n".join(
        fill(
            text,
            96,
            initial_indent=f"{label:12}",
            subsequent_indent=" " * 12,
            break_on_hyphens=False,
        )
        for label, text in lines.items()
        if text
    )
