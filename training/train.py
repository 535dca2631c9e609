"""The training loop."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from . import looks
from .dice import Dice
from .looks import FlowKind, Lighting
from .loss import WEIGHTS, losses, threshold
from .muon import Muon
from .network import Network
from .pool import CROP, SMALL_CROP, Draw, Pool, crops

SMALL_CROP_SHARE = 0.12


@dataclass(frozen=True)
class Budget:
    """Training ends after `steps`, or after `seconds` if that comes first."""

    steps: int
    seconds: float = torch.inf
    peak_rate: float = 6e-3
    batch: int = 64
    # So many scenes of each step are shown twice.
    twins: int = 12
    rendered_at_once: int = 128
    pool: list[tuple[Lighting, FlowKind]] = field(default_factory=looks.batches)
    steps_between_renewals: int = 96


def train(network: Network, budget: Budget, device: torch.device, seed: int) -> float:
    """Returns the logit that should become the default threshold."""
    start, torch.backends.cudnn.benchmark = time.monotonic(), True
    pool, dice = Pool(Dice(budget.rendered_at_once, device, seed), budget.pool), Dice(budget.batch, device, seed + 1)
    print(f"The pool was rendered in {time.monotonic() - start:.0f} s", flush=True)
    rate, draw = torch.tensor(1e-5, device=device), pool.draw(dice, budget.twins)
    take_step = _stepper(network.to(device).train(), rate, pool, draw, budget.twins)
    running, begun = torch.zeros(len(WEIGHTS), device=device), time.monotonic()
    step, done, reported = 0, 0.0, 0
    while done < 1:
        for kept, new in zip(draw, pool.draw(dice, budget.twins), strict=True):
            kept.copy_(new)
        rate.fill_(budget.peak_rate * min(done / 0.03 + 0.01, 1, (1 - done) / 0.7 + 0.001))
        running.lerp_(take_step(), 0.01)
        step += 1
        if step % budget.steps_between_renewals == 0:
            pool.renew()
        done = max(step / budget.steps, (time.monotonic() - begun) / (budget.seconds - (begun - start)))
        if int(10 * done) > reported:
            reported = int(10 * done)
            figures = ", ".join(f"{name} {loss:.4f}" for name, loss in zip(WEIGHTS, running.tolist(), strict=True))
            print(f"{time.monotonic() - start:4.0f} s, step {step}: {figures}", flush=True)
    network.symmetrise()
    return _threshold(network.eval(), pool, dice, budget)


def _stepper(network: Network, rate: Tensor, pool: Pool, draw: Draw, twins: int) -> Callable[[], Tensor]:
    """Returns one step on whatever `draw` then holds. On a GPU it is one captured graph."""
    is_gpu = rate.is_cuda
    for weights in network.parameters():
        if weights.dim() == 4:
            weights.data = weights.data.contiguous(memory_format=torch.channels_last)
    filters = [weights for convolve in network.filters for weights in convolve.parameters()]
    others = [weights for weights in network.parameters() if not any(weights is one for one in filters)]
    muon = Muon(filters, rate)
    adam = torch.optim.Adam(others, rate, betas=(0.9, 0.98), fused=is_gpu, capturable=is_gpu)
    judge = torch.compile(_judge, fullgraph=True, dynamic=False, disable=not is_gpu)
    parameters, symmetrise = network.symmetriser()

    def step() -> Tensor:
        network.zero_grad()
        total, parts = judge(network, pool.pictures, pool.objects, draw, twins)
        torch.autograd.backward(total)
        symmetrise([weights.grad for weights in parameters if weights.grad is not None])
        nn.utils.clip_grad_norm_(parameters, 2.0)
        muon.step()
        adam.step()
        # Rounding would let equal weights drift apart.
        symmetrise(parameters)
        return parts

    return _Captured(step) if is_gpu else step


def _judge(network: Network, pictures: Tensor, objects: Tensor, draw: Draw, twins: int) -> tuple[Tensor, Tensor]:
    def losses_of(side: int) -> Tensor:
        inputs, own = crops(pictures, objects, draw, side)
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=inputs.is_cuda, cache_enabled=False):
            heads = network(inputs, is_frozen=side != CROP)
        return losses(heads, own, twins)

    parts = torch.lerp(losses_of(CROP), losses_of(SMALL_CROP), SMALL_CROP_SHARE)
    return torch.stack([weight * parts[index] for index, weight in enumerate(WEIGHTS.values())]).sum(), parts.detach()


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
def _threshold(network: Network, pool: Pool, dice: Dice, budget: Budget) -> float:
    drawn = (crops(pool.pictures, pool.objects, pool.draw(dice, budget.twins)) for _ in budget.pool)
    return threshold((network(inputs), objects) for inputs, objects in drawn)
