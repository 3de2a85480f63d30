"""The report on schemes that were hidden in a user's ledger."""

from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.experiments.validation_results import PlantedValidation
from corrnet_abm.report.charts import whiskers
from corrnet_abm.report.page import Page, Section

UNITS = {"size": "members", "life": "periods"}


def planted_page(validation: PlantedValidation) -> Page:
    scenario, order = validation.scenario, validation.overview()["detector"]
    chance = validation.table(metric="chance")["mean"].iloc[0]
    sections = [
        Section(
            "What each method finds",
            "A repeat offender is an account in two or more planted scandals. Average precision "
            "scores a whole ranking, and 1 is perfect. The dotted line is chance, and bars are 95% "
            "intervals. Boosting was trained on other plantings in this same ledger. Precision and "
            f"recall are those of the top {validation.budget:,}.",
            [
                whiskers(
                    "Repeat offenders", validation.table().loc[order], "average precision", chance
                )
            ],
            validation.overview(),
        )
    ]
    for trait, rows in validation.by_scheme().groupby("trait", sort=False):
        table = rows.pivot_table("mean", "detector", "band", sort=False).reindex(order)
        text = (
            "Of the repeat offenders in such a scandal, the share that a method puts in a top as "
            "long as the list of repeat offenders."
        )
        named = table.add_suffix(f" {UNITS[trait]}").reset_index()
        sections.append(Section(f"By the {trait} of the scheme", text, table=named))
    lookalikes = round(scenario.everyday.lookalikes * scenario.growth.scandals)
    text = (
        f"{validation.limits} The schemes follow this project's assumptions, and real ones may "
        "differ. Every real payment is taken as lawful, so a real offender counts as a false lead."
    )
    sections.append(Section("What this cannot show", text))
    facts = (
        f"Each planting has {scenario.growth.scandals:,} scandals and about {lookalikes:,} lawful "
        f"look-alikes, with a median cut of {scenario.flows.take_per_member:,.0f} in a period. "
        f"Base seed {validation.seed}."
    )
    return Page(
        "What would be found in this ledger?",
        facts,
        validation.verdict(),
        sections,
        [scenario],
        list(DETECTORS),
    )
