"""Section 4.1 of Dobra (2009), with the paper's settings: python lymph_node.py DATA.tsv

The data are 148 breast tumours (Pittman et al. 2004): 60 predictors, and lymph node status.
"""

import sys
import time

import gnet

data = gnet.read_matrix(sys.argv[1], genes_in="columns")
start = time.perf_counter()
learned = gnet.dependency_network(data, prior="uniform", max_size=11, window=0.25, max_models=1000)
draws = learned.sample(250, burn_in=2500, thin=100)
print(f"{data.shape[1]} variables, 27,500 sweeps, R-hat {max(draws.attrs['r_hat'].values()):.2f}")

association = gnet.association_network(draws).annotate(learned.inclusion("positive"))
print(f"Association network: {len(association.edges)} edges. Its hubs:")
print(association.nodes.nlargest(5, "degree").round(2))

liquid = gnet.liquid_association_network(draws, "positive", fdr=1).edges
print(f"Liquid association: {(liquid.p_value < 0.05).sum()} of {len(liquid)} pairs at p < 0.05,")
print(f"and {(liquid.q_value < 0.05).sum()} at a false discovery rate of 0.05.")
print(f"That took {time.perf_counter() - start:.1f} s.")
