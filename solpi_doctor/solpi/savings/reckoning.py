"""From a session that was read with a meter to what it cost."""

from collections.abc import Sequence

from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.timeline import Timeline
from solpi_doctor.solpi.savings.accounts import Accountant
from solpi_doctor.solpi.savings.bill import BillLine, Prices, Sums, prices_of
from solpi_doctor.solpi.savings.meter import Meter
from solpi_doctor.solpi.savings.requests import NO_REQUEST, Came, Request, RequestReader
from solpi_doctor.solpi.savings.sizing import Sizer
from solpi_doctor.solpi.savings.spending import Spending
from solpi_doctor.solpi.savings.turns import FUSION, OCC, PACK, REDUCER


def reckon(meter: Meter, timeline: Timeline, *, with_every_config: bool = False) -> Spending:
    lines, reader = meter.bill.lines(), meter.requests
    if reader is None:
        return Spending(bill=lines, too_long=1)
    if not any(request.is_counted for request in reader.requests):
        return Spending(bill=lines)
    config = _config_of(timeline, reader)

    def stayed_whole(output: Event) -> bool:
        """It came while packing was off. A fork's ledger lacks what its parent sent."""
        is_in_ledger = timeline.has_archive and not timeline.session.parent
        return bool(
            is_in_ledger and not output.numbers.get("sent_whole") and meter.counts(output.at)
        )

    charges_writes = any(line.sums.cache_write for line in lines)
    sizer = Sizer(config, _prices_by_model(lines), stayed_whole)
    accountant = Accountant(
        sizer.conversation(reader.requests, keeps_only_ends=charges_writes),
        Sums.of(line.sums for line in lines if line.purpose == "reducer"),
    )
    on, off = accountant.accounts()
    # Validating these many tuples would take as long as a replay.
    return Spending.model_construct(
        bill=lines,
        replayed=1,
        on=on,
        off=off,
        together=accountant.saved_by_all(),
        by_config=accountant.by_config() if with_every_config else (),
    )


def _prices_by_model(lines: Sequence[BillLine]) -> dict[str, Prices]:
    priced = ((line.model, prices_of([line])) for line in lines if line.purpose == "conversation")
    return {model: prices for model, prices in priced if prices}


def _config_of(timeline: Timeline, reader: RequestReader) -> int:
    """The mechanisms of which the log has a sign."""
    requests, tools = reader.requests, timeline.tools.then_run if timeline.tools else {}
    has_fused = any(request.gap.came & Came.FUSED_COMMAND for request in requests)
    has_packed = _has_shrunk(requests) if timeline.has_archive is None else timeline.has_archive
    signs = {
        FUSION: has_fused or any(tools.values()),
        PACK: has_packed or "obs_recall" in tools,
        REDUCER: reader.has_journal,
        OCC: timeline.has_occ_state,
    }
    return sum(bit for bit, is_seen in signs.items() if is_seen)


def _has_shrunk(requests: Sequence[Request]) -> bool:
    """Without a ledger: whether the prompt ever shrank just when a placeholder was due."""
    for request in requests:
        if request.gap.since == NO_REQUEST or request.gap.compaction:
            continue
        before = requests[request.gap.since]
        due = () if before.gap.since == NO_REQUEST else requests[before.gap.since].gap.outputs
        if request.prompt < before.prompt and any(output.pack for output in due):
            return True
    return False
