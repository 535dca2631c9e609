"""The training loop."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .dice import Dice
from .even import evened
from .loss import best_logit, losses
from .muon import Muon
from .network import Network
from .pool import Pool

PEAK_RATE = 6e-3
# Of the score, the outline and the blur.
LOSS_WEIGHTS = (2, 1, 0.25)


@dataclass(frozen=True)
class Budget:
    steps: int
    batch: int = 64
    rendered_at_once: int = 160
    pool_batches: int = 100
    steps_between_renewals: int = 96


def train(networks: list[Network], budget: Budget, device: torch.device, seed: int) -> None:
    """Several networks learn from the same scenes, which makes for a fair comparison of shapes."""
    torch.backends.cudnn.benchmark = True
    pool, dice = (
        Pool(Dice(budget.rendered_at_once, device, seed), budget.pool_batches),
        Dice(budget.batch, device, seed + 1),
    )
    rate = torch.tensor(1e-5, device=device)
    inputs, targets = pool.draw(dice)
    steps = [_stepper(network.to(device), rate, inputs, targets) for network in networks]
    running = torch.zeros(len(networks), len(LOSS_WEIGHTS), device=device)
    for step in range(1, budget.steps + 1):
        done = step / budget.steps
        new_inputs, new_targets = pool.draw(dice)
        for kept, new in zip([inputs, *targets], [new_inputs, *new_targets], strict=True):
            kept.copy_(new)
        rate.fill_(PEAK_RATE * min(done / 0.03 + 0.01, 1, (1 - done) / 0.7 + 0.001))
        running.lerp_(torch.stack([take_step() for take_step in steps]), 0.01)
        if step % budget.steps_between_renewals == 0:
            pool.renew()
        if step % max(budget.steps // 10, 1) == 0:
            figures = running.double().round(decimals=3).tolist()
            print(f"{done:4.0%}, step {step}: score, outline and blur losses {figures}", flush=True)
    for network in networks:
        _calibrate(network, pool, dice, batches=min(budget.pool_batches, 100))


def _stepper(network: Network, rate: Tensor, inputs: Tensor, targets: list[Tensor]) -> Callable[[], Tensor]:
    """One step on whatever `inputs` and `targets` then hold. On a GPU it is one captured graph."""
    is_gpu = inputs.is_cuda
    for weights in network.parameters():
        weights.data = (
            weights.data.contiguous(memory_format=torch.channels_last) if weights.dim() == 4 else weights.data
        )
    filters = [weights for convolve in network.filters for weights in convolve.parameters()]
    others = [weights for weights in network.parameters() if not any(weights is one for one in filters)]
    muon = Muon(filters, rate)
    adam = torch.optim.Adam(others, rate, betas=(0.9, 0.98), fused=is_gpu, capturable=is_gpu)
    judge = torch.compile(_judge, fullgraph=True, dynamic=False, disable=not is_gpu)

    def step() -> Tensor:
        network.zero_grad()
        total, parts = judge(network, inputs, targets)
        torch.autograd.backward(total)
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        muon.step()
        adam.step()
        return parts

    return _Captured(step) if is_gpu else step


def _judge(network: Network, inputs: Tensor, targets: list[Tensor]) -> tuple[Tensor, Tensor]:
    inputs = evened(inputs)
    with torch.autocast(inputs.device.type, torch.bfloat16, enabled=inputs.is_cuda, cache_enabled=False):
        parts = losses(network(inputs), targets)
    return torch.stack([weight * parts[index] for index, weight in enumerate(LOSS_WEIGHTS)]).sum(), parts.detach()


class _Captured:
    def __init__(self, step: Callable[[], Tensor]) -> None:
        # The graph uses the optimiser's memory, which only `step` keeps alive.
        self._step = step
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):  # type: ignore[no-untyped-call]
            for _ in range(3):
                step()
        torch.cuda.synchronize()
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph):
            self._result = step()

    def __call__(self) -> Tensor:
        self._graph.replay()
        return self._result


@torch.no_grad()
def _calibrate(network: Network, pool: Pool, dice: Dice, batches: int) -> None:
    network.eval()
    threshold = best_logit(
        (network(evened(inputs)), targets) for inputs, targets in (pool.draw(dice) for _ in range(batches))
    )
    network.head_biases[:, 0] -= threshold
    print(f"The best threshold lay at a logit of {threshold:.2f}, which is now 0")
