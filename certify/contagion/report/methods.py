"""The paragraphs that a paper needs: what was done, and what was found."""

from importlib.metadata import version

from certify.contagion.inference.analysis import Analysis
from certify.contagion.inference.covariances import scores_extremity
from certify.contagion.inference.effect import OVERCONTROL
from certify.contagion.inference.shuffles import Exchange
from certify.contagion.report import wording

_REFERENCES = {
    "Ver Steeg": "G. Ver Steeg and A. Galstyan (2013). Statistical tests for contagion in "
    "observational social network studies. AISTATS.",
    "VanderWeele": "T. J. VanderWeele and P. Ding (2017). Sensitivity analysis in observational "
    "research: introducing the E-value. Annals of Internal Medicine 167, 268–274.",
}


def methods(result: Analysis) -> str:
    sentences = _data(result)
    if result.test:
        sentences += _test(result)
    else:
        reason = result.reason[0].lower() + result.reason[1:]
        sentences.append(f"We could not test for contagion against hidden traits: {reason}")
    if result.effect:
        sentences.append(
            f"The effect of one source is {wording.effect_meaning(result.data)}. We estimated it "
            "from sources that changed for one of the two middle waves of four and changed back, "
            "using which wave it was as an instrument, so it is an average over those ties and "
            "waves, for the behaviour as recorded. The target's third and fourth waves gave one "
            "estimate each, which we pooled. Confounding that persists biases the two in opposite "
            f"directions, so the interval spans the one-sided {100 * (1 - result.alpha):g}% "
            "Fieller limits of both, with dyadic cluster-robust variances. It was widened by "
            f"{OVERCONTROL:.0%} toward zero, and further if the two disagreed or tied "
            f"{result.data.units} moved together within a wave."
        )
    if result.strength.effect:
        sentences.append(
            f"We also applied an exact binomial limit to {result.disjoint_dyads:,} pairs that "
            "share no member; the inequality behind that bound was checked in exact arithmetic."
        )
    if found := result.association:
        sentences.append(
            f"We estimated the risk ratio of {found.outcome} by the next wave, for "
            f"{result.data.units} with {found.exposure} ({found.exposed:,} observations at risk) "
            f"against those without ({found.unexposed:,}), by inverse propensity weighting on "
            f"{wording.listed(found.adjusted_for)}, with standard errors that allow for repeated "
            "observations, and its E-value (VanderWeele and Ding, 2017)."
        )
    return " ".join(sentences)


def results(result: Analysis) -> str:
    sentences = [
        wording.conclusion(result) if result.test else None,
        wording.effect_text(result),
        result.strength.finding if result.strength.effect else None,
        wording.association_text(result),
    ]
    return " ".join(filter(None, sentences))


def references(result: Analysis) -> list[str]:
    text = methods(result)
    return [reference for author, reference in _REFERENCES.items() if author in text]


def _data(result: Analysis) -> list[str]:
    data = result.data
    sentences = [
        f"We analysed {wording.behaviour_of(data)} in {wording.sizes(result)} with certify "
        f"{version('certify-bounds')}."
    ]
    if len(data.levels) > 2:
        kind = "ordered levels, scored by rank" if data.ordered else "unordered categories"
        sentences.append(f"It had {len(data.levels)} {kind}.")
    elif data.binarizing.startswith("State 1"):
        sentences.append(data.binarizing)
    else:
        sentences.append("It had two states, 0 and 1.")
    if data.mutual_share == 1:
        return [*sentences, "Each end of a tie was both a source and a target."]
    return [*sentences, "Each tie ran from a possible source of influence to its target."]


def _test(result: Analysis) -> list[str]:
    data, count = result.data, len(result.test_windows)
    alike = "the same first state, transition counts and gaps"
    if result.method == Exchange.name:
        shared = "each group shared" if data.groups > 1 else "all shared"
        null = f"a Markov chain, modified by any trend, season or memory that {shared}"
        shuffle = f"permuted whole sequences among {data.units} with {alike}"
        shuffle += " in the same group" * (data.groups > 1)
    else:
        null = "a time-homogeneous Markov chain"
        shuffle = f"redrew each sequence uniformly from all those with {alike}"
    scored = ""
    if scores_extremity(len(data.levels), data.ordered, result.dyads):
        scored = ", of ranks and of their distances from the middle level"
    if count > 1:
        shuffle += f", within each of {count:,} windows of waves"
    if data.ties_change:
        shuffle += f", using the ties at the start of {'each window' if count > 1 else 'the study'}"
    return [
        f"The null hypothesis was that, given the ties and arbitrary fixed hidden traits, the "
        f"{data.units} were independent and each followed {null} (after Ver Steeg and Galstyan, "
        "2013).",
        f"We {shuffle} ({result.shuffles:,} shuffles, seed {result.seed}).",
        "The statistic combined, by a rule fixed in advance, the covariances between sources "
        f"and targets at lags of one, zero and minus one wave{scored}, giving one "
        f"{'' if data.of_changes else 'exact '}Monte Carlo p-value.",
        f"We inferred contagion only if that test rejected at the {result.alpha:g} level and the "
        "lagged covariance also significantly exceeded a weighted mean of the same-wave, "
        "reversed and two-wave ones, which is not expected of conditions, trends or misreporting "
        f"that affect tied {data.units} alike.",
    ]
