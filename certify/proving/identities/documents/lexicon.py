"""English words, by what they can do to a claim. One that is in no list is never understood."""

import re


def _any_of(words: str) -> re.Pattern[str]:
    """A word that ends in a hyphen stands for all that start so, and _ stands for a space."""
    patterns = (re.sub("-$", r"\\w*", word).replace("_", r"\s+") for word in words.split())
    return re.compile(rf"(?<![^\W\d_])(?<!non-)(?:{'|'.join(patterns)})(?![^\W\d_])", re.IGNORECASE)


PLAIN = frozenset(
    """a above abstract add adding after algebra all also always am an and any apply applying
    arbitrary are arrive as assume assuming assumption assumptions attempt basis be because becomes
    below both brackets by calculation can center certificate check checked checking checks claim
    claimed clear clearing clearly coefficients collecting completes completing computation computer
    conclude condition conditions confirms consider constraint constraints corollary decomposition
    define defined definition denominators denote denotes desired difference direct directly
    document domain done each easily easy enumerate equivalent equivalently every everywhere
    exercise exhibiting expand expanding expansion expression factor factored factoring
    factorisation factorization factors finally follow following follows for form formula found from
    function get give given gives gram hand has have hence here hold holds hypotheses hypothesis i
    identity if immediate immediately implies in indeed inequality is it itemize its just left lemma
    let lhs like monomial monomials multiplying must my namely need note notice now number numbers
    objective observe obtain obtained obvious obviously of on one our out please polynomial
    polynomials problem proof proposition prove proved proves provided put qed question real reals
    rearranging recall remains remark required result rewrite rewriting rewritten rhs right routine
    satisfied satisfies satisfy satisfying see set show showing shown shows side sides simple
    simplifying simply since so solution square squares statement straightforward subject
    substituting substitution such suffices sum suppose term terms that the then theorem therefore
    these this thm throughout thus to true try trying under us use using valid variable variables
    vector verify want we when whenever where wherever which will wish with wlog would write writing
    written yields""".split()  # noqa: SIM905
)
"""No sentence made of these alone says more than its formulas and their cues do."""


PREDICATES = frozenset(
    """as checked clear defined easy equivalent following immediate obtained obvious proved
    rewritten shown true valid written""".split()  # noqa: SIM905
)
"""All that may plainly follow `is`. Anything else says what something is."""


def is_plain(phrase: str) -> bool:
    return PLAIN.issuperset(phrase.lower().split())


MARKUP = frozenset(
    """begin bf bigskip centering clearpage cref emph end eqref forall implies it item
    longrightarrow maketitle medskip newline newpage noindent par paragraph quad ref rightarrow
    section smallskip square subsection subsubsection textbf textit
    textsc""".split()  # noqa: SIM905
)
"""LaTeX's commands that are as plain."""

NARROWING = "distinct different pairwise mutually natural rational whole integer integers".split()  # noqa: SIM905
"""Of numbers that are real all the same, so that a claim about the reals covers them."""

WIDENING = _any_of(
    """actually also_(?:holds?|true|valid|works?|for|when|if) anyway
    (?:any|either|other|both)_signs? arbitrar- as_well backward- boolean complex conjectur- convers-
    counter-?example- disprov- drop- equally erron- error- even_(?:for|if|when|without)
    exten(?:d|s)- false- field- flip- furthermore generali[sz]- generally hermitian ignor- imaginary
    in_(?:fact|general) incorrect- invalid irrelevant likewise_(?:for|if|when) matri- may_be mistak-
    mod modul- moreover needless non-commut- noncommut-
    not_(?:needed|necessary|required|used|assumed|hold|true|valid) omit- operator- opposite
    other_(?:cases?|way|direction) otherwise outside p-adic quaternion- redundant refut- regardless
    relax- remov- revers- rings? same_(?:holds|is_true|goes|for|applies) similar- still strict-
    stronger superfluous too typo- unnecessary unneeded unrestricted untrue weaken- whatever whether
    wrong-"""
)
"""These may reverse a claim, strengthen it or widen its domain, wherever they stand."""

NEGATING = _any_of(
    r"cannot fail- impossib- neither never no none nor not nothing nowhere \w+n['’]t"
)

ASSERTING = _any_of(
    """always am are assum(?:e|es|ed|ing) attain- be can cases? claim denotes? dominat- equals?
    everywhere example exceed- exists? find had has have hint holds? is let lies? must prove-
    satisf- shows? stays? strictly suppos- takes? vanish- was were"""
)
"""A title or label has none of these."""

TOPICAL = _any_of(
    """all almost always angle- any assum- at_(?:least|most|best|worst) ball below best between big-
    bound(?:s|ed)?_(?:is|on|of|above|below|by) bounded cases? circle claim- clos(?:e|ed) concave
    condition- cone constant- constraint- convex- cube decreas- definite digit- dis[ck] divi[ds]-
    domain- dominat- each either equal- even every- exact- exceed- except- exist- finite- greater
    greatest half higher hold- hypothes- iff improv- increas- inf infimum infinit- integ- interval-
    irrational large- least less letters? lie lies lower maxim- minim- monoton- natural near-
    negativ- non-?(?:negativ|positiv|zero)- numbers? odd only optim- or orthant parameter- plane
    points? positiv- possible prime- probabilit(?:y|ies)_(?:is|are) prov(?:e|ed|es|ided) quantit-
    rang(?:e|es|ing) rational reals? region- requir- restrict- roots? satisf- semidefinite sharp-
    show- signs? simplex small- solutions some sphere subject sup suppos- supremum there_(?:is|are)
    (?:the|this|that)_(?:inequality|bound|result|statement|expression|polynomial|difference|sum)
    throughout tight- triangle- true under unique- unit unknowns? unless upper valid values? vanish-
    variables? when- where- without zeroe?s?"""
)
"""A sentence with none of these, of the two above or of a proof's symbols is not about a claim."""

LOGICAL = _any_of(
    """all and any assum- both contin- convex cyclic- denominators? each either equal- even every-
    exchang- finite- generality if integers? largest least left linear minus negative
    non-?(?:negative|zero|positive) odd only or permut- plus positive real right smallest some
    suffices suppos- theorem unchanged unless when- zeros?"""
)
"""What an exported proof says in words that a formula could say."""
