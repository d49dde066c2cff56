"""Times PyTorch and CuPy on the work that the peers benchmark gives glarray, by the same method.

Usage: python torch_and_cupy.py [LOG2 [MATMUL_SIDE]]

Without a CUDA device, PyTorch runs on the CPU and CuPy is left out.
"""

import statistics
import sys
import time

import torch

HAS_CUDA = torch.cuda.is_available()
DEVICE = "cuda" if HAS_CUDA else "cpu"
SAMPLE_SECONDS = 0.01


def milliseconds(work):
    """The median of 7 samples after 2 warm-ups. Short work is repeated within a sample."""

    def sample(repeats):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if HAS_CUDA:
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / repeats

    sample(1)
    repeats = max(1, min(500, int(SAMPLE_SECONDS / sample(1))))
    return 1e3 * statistics.median(sample(repeats) for _ in range(7))


def torch_rows(values, shape, side):
    host, matrix = values.cpu().clone(), values.view(shape)
    vector, square = values[: shape[1]], values[: side * side].view(side, side)
    weights = torch.full((1, 1, 3, 3), 1 / 9, device=DEVICE)
    return {
        "Upload": lambda: values.copy_(host),
        "Read": lambda: host.copy_(values),
        "Double": lambda: 2 * values,
        "Chain": lambda: values.abs().sqrt() * values.sin() + 0.5 * torch.exp(-values * values) + 2 * values,
        "Sum": lambda: float(values.sum()),
        "DoubleThenSum": lambda: float((2 * values).sum()),
        "Matvec": lambda: torch.mv(matrix, vector),
        "Matmul": lambda: torch.mm(square, square),
        "Filter": lambda: torch.conv2d(matrix[None, None], weights, padding="same"),
        "Cumsum": lambda: torch.cumsum(values, 0),
        "Sort": lambda: torch.sort(values, stable=True),
    }


def cupy_rows(values, shape):
    import cupy
    from cupyx.scipy import ndimage

    x, weights = cupy.asarray(values), cupy.full((3, 3), 1 / 9, dtype=cupy.float32)
    chain = cupy.fuse(lambda x: cupy.sqrt(abs(x)) * cupy.sin(x) + 0.5 * cupy.exp(-x * x) + 2 * x)
    return {
        "Chain": lambda: chain(x),
        "Filter": lambda: ndimage.correlate(x.reshape(shape), weights, mode="nearest"),
        "Sort": lambda: cupy.sort(x),
    }


def main(large=24, large_side=512):
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.allow_tf32 = False
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if HAS_CUDA else 'the CPU'}; milliseconds")
    for log2, side in [(large, large_side), (10, 32)]:
        values, shape = torch.rand(1 << log2, device=DEVICE), (1 << log2 // 2, 1 << (log2 + 1) // 2)
        others = cupy_rows(values, shape) if HAS_CUDA else {}
        for name, work in torch_rows(values, shape, side).items():
            cupy = f" CuPy {milliseconds(others[name]):.3f} |" if name in others else ""
            print(f"| {name}, 2^{log2} | PyTorch {milliseconds(work):.3f} |{cupy}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
