"""Trains the boards of tuiconsole sites with one of Flower's own strategies."""

from flwr.app import ArrayRecord, Context
from flwr.clientapp import ClientApp
from flwr.serverapp import Grid, ServerApp
from flwr.serverapp.strategy import FedAvg

app = ServerApp()
unused = ClientApp()


@app.main()
def main(grid: Grid, context: Context) -> None:
    sites = int(context.run_config["sites"])
    strategy = FedAvg(min_train_nodes=sites, min_evaluate_nodes=sites, min_available_nodes=sites)
    # Given no arrays, the sites start from their model's own first weights.
    strategy.start(grid, ArrayRecord(), num_rounds=int(context.run_config["rounds"]))
