"""Reproduce the worked example of the detection paper, arXiv:1707.04461."""

import corrnet_abm as cn

panel = cn.paper_example()
ranker = cn.InformationRanking(n_components=3).fit(panel)

print("Shares of the trace (the paper has 0.65, 0.21, 0.12):")
print(ranker.explained_variance_ratio_.round(4))

print("\nThe first eleven picks, and the share of all information so far:")
for agent, share in zip(panel.index[ranker.ranking_[:11]], ranker.information_, strict=False):
    print(f"{agent:4}  {share:.4f}")

# The paper prints another list, which does not follow from its own equations.
printed = panel.index.get_indexer([30, 31, 33, 22, 6, 23, 18, 4, 28, 21, 27])
print(f"\nThe paper's own eleven hold {ranker.information_of(printed):.4f}.")
