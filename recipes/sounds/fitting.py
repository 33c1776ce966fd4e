"""The training loop of the sounds' and the arousal's networks."""

import time
from collections.abc import Callable
from pathlib import Path

import torch

REPORT_EVERY = 250  # updates


def fit(
    network: torch.nn.Module,
    draw_loss: Callable[[], torch.Tensor],
    updates: int,
    checkpoint: Path,
    peak_rate: float = 4e-3,
) -> None:
    """Minimise the loss of fresh batches with AdamW, on one cycle of the learning rate."""
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak_rate, updates, pct_start=0.05)
    total = 0.0
    for update in range(1, updates + 1):
        loss = draw_loss()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        total += loss.item() / REPORT_EVERY
        if update % REPORT_EVERY == 0 or update == updates:
            print(f"{update}: loss {total:.4f}, {time.process_time():.0f} CPU s", flush=True)
            torch.save(network.state_dict(), checkpoint)
            total = 0.0


def logits(network: torch.nn.Module, log_mel: torch.Tensor) -> torch.Tensor:
    """Run the network in bfloat16, which is faster where the processor has it."""
    with torch.autocast("cpu", torch.bfloat16):
        return network(log_mel).float()
