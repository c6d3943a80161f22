"""The account of what preprocessing found, used and left out, on one screen."""

from msgspec.structs import asdict

from gaitsub.data.provenance import Accounting, SamplesProvenance

SHOWN_REASONS = 8


def samples_summary(provenance: SamplesProvenance) -> str:
    layout = f"{provenance.layout} (synthetic)" if provenance.synthetic else provenance.layout
    size = "x".join(map(str, provenance.shape))
    protocol = provenance.protocol.name if provenance.protocol else "none"
    heading = (
        f"{layout}: {provenance.samples:,} {provenance.preprocessing.kind} samples of {size} "
        f"from {provenance.subjects:,} subjects; protocol {protocol}"
    )
    return "\n".join([heading, *accounting_lines(provenance.accounting), *doubt_lines(provenance.doubtful)])


def accounting_lines(accounting: Accounting) -> list[str]:
    lines = []
    for level, account in asdict(accounting).items():
        if account.found:
            lines.append(
                f"{level}: {account.found:,} found = {account.used:,} used + {account.excluded:,} excluded"
            )
            lines += _reason_lines(account.reasons)
    return lines


def doubt_lines(doubtful: dict[str, int]) -> list[str]:
    if not doubtful:
        return []
    heading = f"doubtful: {sum(doubtful.values()):,} of the used walks; `gaitsub info` lists them"
    return [heading, *_reason_lines(doubtful)]


def _reason_lines(reasons: dict[str, int]) -> list[str]:
    return [f"{count:>10,}  {reason}" for reason, count in list(reasons.items())[:SHOWN_REASONS]]
