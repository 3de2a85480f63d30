"""Every parameter of a scenario, with its range, unit and meaning."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator
from pydantic.fields import FieldInfo

MAX_PERIODS = 10_000
MAX_SCANDAL_SIZE = 10_000


def parameter(default: Any, unit: str, description: str, **limits: Any) -> Any:
    """A field of `Parameters`. `limits` are pydantic's, such as ge=0 and le=1."""
    return Field(default, description=description, json_schema_extra={"unit": unit}, **limits)


def probability(default: float, description: str) -> Any:
    return parameter(default, "probability", description, ge=0, le=1)


def spread(default: float, description: str) -> Any:
    return parameter(default, "deviation of logs", description, ge=0, le=3)


class Parameters(BaseModel):
    """Typed, checked settings. A model declares its own in a subclass, each with a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields.get(info.field_name or "")
        if isinstance(value, bool) and field and field.annotation is not bool:
            raise ValueError("true and false are not allowed here")
        return value


class Growth(Parameters):
    """Who offends with whom. The defaults are those of Martins and others (2022)."""

    scandals: int = parameter(100, "scandals", "How many scandals open.", ge=1, le=5_000_000)
    size_scale: float = parameter(
        7.33, "people", "Scale of the exponential law of scandal sizes.", ge=0.1, le=500
    )
    size_counts: tuple[
        tuple[
            Annotated[int, Field(ge=2, le=MAX_SCANDAL_SIZE)], Annotated[int, Field(ge=1, le=10**9)]
        ],
        ...,
    ] = parameter((), "[size, count] pairs", "Observed sizes to draw from, in place of that law.")
    recidivism_rate: float = parameter(
        0.09, "recidivists per offender", "Slope of recidivists against offenders.", ge=0, le=1
    )
    intercept: float = parameter(
        -11.5, "recidivists", "Intercept of that line: it delays the first return.", ge=-1e6, le=0
    )
    repeat_probability: float = probability(
        0.024, "Chance that a returning offender is already a recidivist."
    )
    record_preference: float = probability(
        0.0, "Chance that such a recidivist is drawn in proportion to their record."
    )
    size_preference: float = parameter(
        0.0,
        "share",
        "How far a scandal's own size, not the last one's, sets its returners.",
        ge=0,
        le=1,
    )
    companion_probability: float = probability(
        0.0, "Chance that a returning offender brings a former co-offender along."
    )


class Flows(Parameters):
    """How a live scandal moves money."""

    broker_preference: float = probability(
        0.5, "Chance that a scandal with a recidivist in it makes one its organiser."
    )
    min_duration: int = parameter(6, "periods", "Shortest life of a scandal.", ge=1, le=MAX_PERIODS)
    max_duration: int = parameter(24, "periods", "Longest life of a scandal.", ge=1, le=MAX_PERIODS)
    take_per_member: float = parameter(
        1000.0, "currency", "Median sum diverted per member and period.", ge=1, le=1e7
    )
    member_spread: float = spread(0.5, "How much that sum differs between a scandal's members.")
    skip_probability: float = probability(0.0, "Chance that a scandal pays nothing in a period.")
    late_probability: float = probability(0.0, "Chance that a cut is paid with the next one.")
    reporting_threshold: float = parameter(
        2000.0,
        "currency",
        "The sum that counts as large. Structured payments stay below it.",
        ge=1,
        le=1e9,
    )
    common_factors: int = parameter(
        0, "factors", "Intensities that all scandals share; 0 gives each its own.", ge=0, le=100
    )


class Everyday(Parameters):
    """The population and its lawful payments."""

    people_per_seat: float = parameter(
        2.6, "people", "Population per scandal seat; 2.6 is about two honest people per offender.",
        ge=1, le=1000,
    )  # fmt: skip
    payments_per_person: int = parameter(
        3, "payments per period", "Lawful payments that a person starts, on average.", ge=0, le=100
    )
    median_amount: float = parameter(1000.0, "currency", "Median lawful payment.", ge=1, le=1e7)
    activity_spread: float = spread(0.0, "How much people differ in their number of payments.")
    tie_spread: float = spread(0.0, "How much sums differ between one person's ties.")
    payment_spread: float = spread(1.0, "How much sums differ within a tie that is not fixed.")
    monthly_swing: float = parameter(
        0.0, "deviation of logs", "How much the number of payments varies by month.", ge=0, le=1
    )
    tie_turnover: float = parameter(
        0.0, "per period", "How often a standing tie gives way to a new one.", ge=0, le=1
    )
    one_off_share: float = probability(0.25, "Chance that a payment goes to a stranger.")
    wage_share: float = probability(0.0, "Chance that an employer is a contractor, not a body.")
    fixed_share: float = probability(0.0, "Chance that a tie always pays the same sum.")
    whole_share: float = probability(0.0, "Chance that a tie or a scandal rounds its sums.")
    lookalikes: float = parameter(
        0.0, "per scandal", "Lawful projects that look like scandals.", ge=0, le=10
    )
    sharing_share: float = probability(
        0.2, "Chance that such a project passes on shares of one income, as a scandal does."
    )


class Monitor(Parameters):
    """Which payments reach the ledger."""

    kind: Literal["informed", "rules", "none"] = parameter(
        "informed", "name", "informed knows the truth, rules sees payments only, none flags all."
    )
    sensitivity: float = probability(0.8, "Chance that informed flags an illicit payment.")
    false_alarm_rate: float = probability(0.02, "Chance that informed flags a lawful payment.")


class Enforcement(Parameters):
    """What is done with a ranking."""

    detector: str = parameter("broker", "name", "The auditor's detector, or module:name.")
    budget: int = parameter(0, "people", "People investigated in each audit.", ge=0, le=1_000_000)
    interval: int = parameter(12, "periods", "Time between audits.", ge=1, le=MAX_PERIODS)
    cooldown: int = parameter(
        24, "periods", "Time for which an investigated person is left alone.", ge=0, le=MAX_PERIODS
    )
    conviction_probability: float = probability(0.5, "Chance of convicting a real offender.")
    limitation: int = parameter(
        MAX_PERIODS, "periods", "Time after which an offence lapses.", ge=0, le=MAX_PERIODS
    )
    live_share: float = parameter(
        0.0, "share", "Part of the budget for those with most at stake in live schemes.", ge=0, le=1
    )
    follow_share: float = parameter(
        0.0, "share", "Part of the budget for convicts' counterparties.", ge=0, le=1
    )
    replacement: float = probability(
        0.5, "Chance that an offender, not a newcomer, stands in for one who does not return."
    )


class Behaviour(Parameters):
    """How people react to enforcement. No data fix these strengths."""

    deterrence: float = parameter(
        0.0, "strength", "How heavily people weigh the risk of conviction. 0 is off.", ge=0, le=1
    )
    evasion: float = probability(
        0.0, "Chance that an offender hides after an investigation nearby."
    )
    memory: int = parameter(
        24, "periods", "Half-life of the fear that a conviction causes.", ge=1, le=MAX_PERIODS
    )


class Own(BaseModel):
    """The values of a user's own parameters. They are checked when they meet their model."""

    model_config = ConfigDict(frozen=True, extra="allow")


class Scenario(Parameters):
    """Everything that a run depends on, but for its seed. `load_scenario` makes one."""

    name: str = parameter("published", "text", "Label in results and reports.")
    periods: int = parameter(120, "periods", "Length of a run.", ge=1, le=MAX_PERIODS)
    growth: Growth = Growth()
    flows: Flows = Flows()
    everyday: Everyday = Everyday()
    monitor: Monitor = Monitor()
    enforcement: Enforcement = Enforcement()
    behaviour: Behaviour = Behaviour()
    own: Own = Own()
    changes: dict[int, dict[str, Any]] = parameter(
        {}, "keys by period", "Settings that hold from a given period on."
    )

    @model_validator(mode="after")
    def _check_across_keys(self) -> Self:
        if self.flows.min_duration > self.flows.max_duration:
            raise ValueError(
                f"flows.min_duration ({self.flows.min_duration}) must not exceed "
                f"flows.max_duration ({self.flows.max_duration})"
            )
        if self.enforcement.live_share + self.enforcement.follow_share > 1 + 1e-9:
            raise ValueError("enforcement.live_share and follow_share must not add up to over 1")
        if self.growth.size_counts and self.growth.size_scale != Growth().size_scale:
            raise ValueError(
                "growth.size_scale has no effect while growth.size_counts gives the sizes. "
                "Start from published, or set growth.size_counts=[]"
            )
        for period in self.changes:
            if not 1 <= period <= self.periods:
                raise ValueError(f"changes.{period}: the period must be from 1 to {self.periods}")
        return self

    def scandals_by(self, period: int) -> int:
        """How many scandals have opened when `period` ends. They open at an even pace."""
        return -(-period * self.growth.scandals // self.periods)

    def people_for(self, seats: int) -> int:
        """The size of the population, given the scandals' seats."""
        return round(seats * self.everyday.people_per_seat)

    def value(self, key: str) -> Any:
        """The value of a dotted key, such as `growth.scandals`."""
        if key.startswith("changes."):
            _, period, changed = key.split(".", 2)
            return self.changes[int(period)][changed]
        section, _, name = key.rpartition(".")
        return getattr(getattr(self, section) if section else self, name)


def _fields(section: type[Parameters], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, Parameters):
            yield from _fields(type(field.default), f"{name}.")
        elif not isinstance(field.default, Own):
            yield prefix + name, field


KEYS: dict[str, FieldInfo] = dict(_fields(Scenario))


def keys_with(own: type[Parameters] | None) -> dict[str, FieldInfo]:
    """The built-in keys, then those of a model's own parameters."""
    return KEYS | {f"own.{name}": field for name, field in (own or Parameters).model_fields.items()}


def limits(field: FieldInfo) -> tuple[float, float] | None:
    """The lowest and highest value of a key, if it has either."""
    bounds = {
        side: getattr(rule, side)
        for rule in field.metadata
        for side in ("ge", "gt", "le", "lt")
        if hasattr(rule, side)
    }
    low = bounds.get("ge", bounds.get("gt", -math.inf))
    return (low, bounds.get("le", bounds.get("lt", math.inf))) if bounds else None


def unit(field: FieldInfo) -> str:
    extra = field.json_schema_extra
    return str(extra.get("unit", "")) if isinstance(extra, dict) else ""
