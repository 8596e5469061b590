"""The arguments and the printed answer of `certify verify`."""

from argparse import ArgumentParser, Namespace

from certify.cli.common import Answer, Status, add_constraints


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a certificate in JSON")
    add_constraints(parser)


def run(options: Namespace) -> Answer:
    from certify.commands.verify import verify

    verdict = verify(options.file, options.on)
    if verdict.valid:
        return Answer(verdict, f"valid: {verdict.claim}")
    return Answer(verdict, f"invalid: {verdict.claim}\n{verdict.reason}", Status.REFUTED)
