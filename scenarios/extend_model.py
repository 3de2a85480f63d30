"""Extend the model with a behaviour, a payment pattern and a series of your own."""

import numpy as np

import corrnet_abm as cn


class Penitent(cn.Person):
    """A recidivist who may confess."""

    def step(self):
        if self.state == cn.State.RECIDIVIST and self.random.random() < 0.01:
            self.model.convict(self.unique_id)


def direct_bribes(kept, flows):
    """The contractor pays each member what they keep, so members never pay one another."""
    members = np.arange(kept.shape[1])
    return cn.Legs(payer=np.full_like(members, cn.CONTRACTOR), payee=members, cents=kept)


class Confessions(cn.CorruptionModel):
    person_class = Penitent
    patterns = (*cn.CorruptionModel.patterns, direct_bribes)
    series_names = (*cn.CorruptionModel.series_names, "n_disrupted")

    @property
    def n_disrupted(self):
        return sum(scandal.disrupted for scandal in self.scandals)


model = Confessions("brazil", rng=1)
model.run_model()
print(model.series()[["n_recidivists", "n_convictions", "n_disrupted"]].iloc[23::24])
print(cn.Run.of(model).verdict())
