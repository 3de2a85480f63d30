"""One browser tab. Its events only change the request, and its one worker does all the work."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from corrnet_abm.dashboard import comparing, exports, own_ledger, panels
from corrnet_abm.dashboard.filing import Filing
from corrnet_abm.dashboard.launch import Launch
from corrnet_abm.dashboard.settings import Settings
from corrnet_abm.dashboard.simulation import Simulation
from corrnet_abm.dashboard.state import Download, Job, Request, Snapshot
from corrnet_abm.dashboard.wording import error_text
from corrnet_abm.errors import InputError
from corrnet_abm.reading.sources import Upload


class Status(NamedTuple):
    """All that the page is made from."""

    request: Request
    snapshot: Snapshot = Snapshot()
    problem: str = ""
    is_busy: bool = True
    answered: int = 0  # the number of the page's last message


class Tab:
    def __init__(
        self,
        launch: Launch,
        link: str,
        show: Callable[[Status], None],
        deliver: Callable[[Download], None],
    ) -> None:
        try:
            self.status = Status(Request(Settings.read(launch, dict(parse_qsl(link)))))
        except InputError as error:
            problem = f"This link cannot be used. {error_text(error)}"
            self.status = Status(Request(Settings.read(launch, {})), problem=problem)
        self._show, self._deliver = show, deliver
        self._changed = threading.Condition()
        self._is_open = True
        self._orders: list[tuple[str, Request]] = []  # downloads, each as it was asked for
        # Only the worker touches these three.
        self._simulation: Simulation | None = None
        self._comparer = comparing.Comparer()
        self._ledger = own_ledger.OwnLedger()
        show(self.status)
        self.worker = threading.Thread(target=self._work, daemon=True)
        self.worker.start()

    def close(self) -> None:
        with self._changed:
            self._is_open = False
            self._changed.notify()

    def hear(self, name: str, text: str, number: int = 0, files: Sequence[Upload] = ()) -> None:
        """Take a message from the page. Its own timer's messages have no `number`."""
        with self._changed:
            old, problem = self.status.request, "" if number else self.status.problem
            try:
                new = self._proposed(old, name, text, files)
            except InputError as error:
                new, problem = old, error_text(error)
            if new == old:  # The worker then goes on undisturbed.
                new = old
            self._update(
                request=new,
                snapshot=self.status.snapshot.kept_for(old, new),
                problem=problem,
                is_busy=self.status.is_busy or new is not old or bool(self._orders),
                answered=number or self.status.answered,
            )

    def _proposed(self, request: Request, name: str, text: str, files: Sequence[Upload]) -> Request:
        settings, shown = request.settings, self.status.snapshot

        def go_to(period: int, playing: bool = False, stop_at: float = math.inf) -> Request:
            goal = replace(settings, period=min(period, settings.setup.scenario.periods))
            return replace(request, settings=goal, playing=playing, stop_at=stop_at)

        match name, text:
            case "drawn", _:
                is_due = request.playing and text == str(settings.period)
                return go_to(settings.period + 1, playing=True) if is_due else request
            case "do", "play":
                return go_to(settings.period, playing=not shown.has_ended)
            case "do", "pause":  # No scandal is waited for, so the run stops where it is.
                return go_to(settings.period, stop_at=0)
            case "do", "step":
                return go_to(settings.period + 1)
            case "do", "scandal":
                return go_to(settings.setup.scenario.periods, stop_at=shown.proposals + 1)
            case "do", _:
                return request
            case "period", _:
                return go_to(settings.changed(name, text).period)
            case "download", _:
                self._orders.append((text, go_to(shown.period)))
                return request
            case "files", _:
                return replace(request, filing=Filing.of(files), case="")
            case "case", _:
                return replace(request, case=text)
        if name.startswith("read."):
            filing = request.filing.changed(name.removeprefix("read."), text)
            return replace(request, filing=filing, case="")
        new = settings.changed(name, text)
        if new.run != settings.run:
            request = go_to(0)
        return replace(request, settings=new, playing=request.playing and new.view == settings.view)

    def _update(self, **changes: Any) -> None:
        self.status = self.status._replace(**changes)
        self._show(self.status)
        self._changed.notify()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.status.is_busy or not self._is_open)
                if not self._is_open:
                    return
                order = self._orders.pop(0) if self._orders else None
                request = order[1] if order else self.status.request
            try:
                if order:
                    self._fill(order[0], request)
                elif all(self._publish(request, news) for news in self._job(request)):
                    self._finish(request)
            except (Exception, SystemExit) as error:  # A user's model may raise anything.
                self._simulation = None
                self._fail(request, error_text(error), was_download=bool(order))

    def _job(self, request: Request) -> Job:
        if request.settings.view == "compare":
            yield from self._comparer.job(request.settings)
        elif request.settings.view == "ledger":
            yield from self._ledger.job(request)
        else:
            simulation = self._simulation_for(request.settings)
            yield from simulation.advance(request)
            self._arrive(request, simulation.model.period, simulation.has_ended)
            yield from panels.job(simulation, request)

    def _simulation_for(self, settings: Settings) -> Simulation:
        if not (self._simulation and self._simulation.leads_to(settings)):
            self._simulation = Simulation(settings)
        return self._simulation

    def _fill(self, kind: str, request: Request) -> None:
        if request.settings.view == "ledger":
            download = self._ledger.download(kind, request)
        elif request.settings.view == "compare":
            download = self._comparer.download(request.settings)
        else:
            simulation = self._simulation_for(request.settings)
            if not all(self._is_open for _ in simulation.advance(request)):
                return
            download = exports.download(kind, simulation.model, request.settings)
        with self._changed:
            if self._is_open:
                self._deliver(download)

    def _publish(self, request: Request, news: dict[str, Any]) -> bool:
        """Show news, unless the subject has changed. Say whether the job is still wanted."""
        with self._changed:
            current = self.status.request
            if self._is_open and news and current.subject == request.subject:
                self._update(snapshot=replace(self.status.snapshot, **news))
            return self._is_open and current is request and not self._orders

    def _arrive(self, request: Request, period: int, has_ended: bool) -> None:
        """Make the settings say where the run stopped."""
        settings, playing = replace(request.settings, period=period), request.playing
        new = replace(
            request, settings=settings, stop_at=math.inf, playing=playing and not has_ended
        )
        with self._changed:
            if self._is_open and self.status.request is request and new != request:
                self._update(request=new)

    def _finish(self, request: Request) -> None:
        with self._changed:
            if self._is_open and self.status.request is request:
                self._update(is_busy=bool(self._orders))

    def _fail(self, request: Request, problem: str, was_download: bool) -> None:
        """Work goes on after a failed download. Other work stops at the last period shown."""
        with self._changed:
            if self._is_open and was_download:
                self._update(problem=problem)
            elif self._is_open and self.status.request is request:
                self._update(problem=problem, is_busy=bool(self._orders))
                self._arrive(request, self.status.snapshot.period, has_ended=True)
