"""Makes the table's rows from the facts."""

from collections.abc import Iterable, Iterator

from kernel_lsp.areas.decoration.consumers import Consumer, consumer_of, outcome
from kernel_lsp.areas.decoration.direct import Direct
from kernel_lsp.areas.decoration.explain import mode_of
from kernel_lsp.areas.decoration.facts import Access, Facts
from kernel_lsp.areas.decoration.options import Direction, Option, Resolution, all_options, default_option, without_l1
from kernel_lsp.areas.decoration.origin import users_location
from kernel_lsp.areas.decoration.program import Site
from kernel_lsp.areas.decoration.table import HostRow, HoverRow, Row, Verdict

_UNCACHED = 1


def access_rows(facts: Facts) -> tuple[Row, ...]:
    shared: dict[tuple[Consumer, Resolution, str], Verdict] = {}
    found = []
    for access in facts.accesses:
        key = (
            access.consumer,
            access.resolution,
            outcome(access.consumer, access.site.instruction) if access.consumer.name else "",
        )
        if key not in shared:
            shared[key] = _verdict(facts, access)
        found.append((access.site, shared[key]))
    for reach in facts.flow.lost:
        if reach.consumer and reach.route.is_plain:
            note = f"The hint on {facts.name(reach.subject)} is lost in {facts.loss(reach)}. "
            note += _fallback(facts, reach.consumer)
            found.append((reach.site, Verdict(reach.consumer.kind, None, (), note, "hint lost")))
    return _rows(facts, found)


def _verdict(facts: Facts, access: Access) -> Verdict:
    _, site, consumer, (option, settings) = access
    if option is None:
        cause, label = (
            ("The platform has no such option", "hint unsupported")
            if settings
            else ("IGC ignores these levels", "hint ignored")
        )
        return Verdict(consumer.kind, None, settings, f"{cause}. {_fallback(facts, consumer)}", label)
    note = f"The {'call' if consumer.name else 'instruction'} {outcome(consumer, site.instruction)}."
    if facts.is_moved_out_of_l1(access):
        option, settings = (
            without_l1(option),
            (settings[0]._replace(control="uncached", is_default=False), *settings[1:]),
        )
        note += " PVC cannot prefetch into L1, so IGC makes that level uncached."
    return Verdict(
        consumer.kind, option, settings, note, ", ".join(f"{each.level} {each.control}" for each in settings)
    )


def _fallback(facts: Facts, consumer: Consumer) -> str:
    default = default_option(facts.platform, consumer.direction)
    verb = "A 2D prefetch without a hint gets" if consumer.kind == "2d-block-prefetch" else "The platform's default is"
    return f"{verb} `{default.name}`: {default.words}."


def direct_rows(facts: Facts) -> tuple[Row, ...]:
    return _rows(facts, [*((call.site, _direct_verdict(call)) for call in facts.direct), *_nontemporal(facts)])


def _direct_verdict(call: Direct) -> Verdict:
    option = call.option
    if option is None:
        return Verdict(call.kind, None, (), f"{call.written} is no cache option here: IGC aborts.", "no such option")
    note = "The call names its cache option itself."
    if option.value != call.written:
        note = f"IGC puts this in the place of option {call.written}, which the call cannot have."
    return Verdict(
        call.kind, option, Resolution.of(option).settings, note, "" if option.controls else "default caching"
    )


def _nontemporal(facts: Facts) -> Iterator[tuple[Site, Verdict]]:
    hinted = {access.site.instruction for access in facts.accesses if access.resolution.option}
    for site in facts.program.nontemporal():
        consumer = consumer_of(site.instruction)
        if consumer and site.instruction not in hinted and consumer.kind.endswith(("load", "store")):
            option: Option = all_options(Direction.LOAD)[_UNCACHED]
            note = "A nontemporal access bypasses the caches, unless a cache control gives it another option."
            yield site, Verdict(f"nontemporal-{consumer.kind}", option, Resolution.of(option).settings, note)


def _rows(facts: Facts, found: Iterable[tuple[Site, Verdict]]) -> tuple[Row, ...]:
    program = facts.program
    rows = []
    for site, verdict in sorted(found, key=lambda pair: pair[0].instruction.start):
        location = users_location(program.locations(site))
        rows.append(Row(program.span_of(site), verdict, f"{location.path}:{location.line}" if location else ""))
    return tuple(rows)


def host_rows(facts: Facts) -> tuple[HostRow, ...]:
    program = facts.program
    return tuple(
        HostRow(
            program.span(*subject.place),
            program.global_name(subject.ref[1]),
            str(each.operands[1]),
            mode_of(each.number, each.operands[0]),
        )
        for subject, each in sorted(facts.host_access, key=lambda pair: pair[0].place)
        if subject.role == "global"
    )


def hover_rows(facts: Facts) -> tuple[HoverRow, ...]:
    """A binary has no place to hover over."""
    return tuple(
        HoverRow(span, name, tuple((each.number, each.operands) for each in decorations))
        for span, name, decorations in ([] if facts.program.is_binary else facts.program.spelled)
    )
