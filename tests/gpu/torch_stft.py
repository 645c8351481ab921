"""Takes clips of 298 lengths through torch.stft and back. It knows nothing of fftune."""

import sys

import torch

WIDTH, HOP = 400, 160


def main() -> None:
    window = torch.hann_window(WIDTH, device="cuda")
    for frames in range(30, 3010, 10):
        clip = torch.randn(HOP * (frames - 1), device="cuda")
        spectra = torch.stft(clip, WIDTH, HOP, window=window, return_complex=True)
        error = float((torch.istft(spectra, WIDTH, HOP, window=window) - clip).norm() / clip.norm())
        if not error < 2e-6:
            sys.exit(f"MISMATCH: {frames} frames come back with an error of {error:.1e}")


if __name__ == "__main__":
    main()
