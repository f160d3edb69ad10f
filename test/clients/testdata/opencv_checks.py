"""Compares OpenCV's operations on UMat, which run OpenCL kernels, with the same on arrays."""

import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

random = np.random.default_rng(1)
colour = cv2.GaussianBlur(random.integers(0, 256, (243, 320, 3), dtype=np.uint8), (5, 5), 1)
gray = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = gray[:240].astype(np.float32) / 255
rotation = cv2.getRotationMatrix2D((160, 120), 20, 0.9)
disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))

# Each operation has its input, and the difference that OpenCV's two algorithms may show.
OPERATIONS: dict[str, tuple[Any, float, Callable[[Any], Any]]] = {
    "add": (colour, 0, lambda m: cv2.add(m, m)),
    "addWeighted": (colour, 1, lambda m: cv2.addWeighted(m, 0.3, cv2.flip(m, 1), 0.6, 5)),
    "transpose": (colour, 0, cv2.transpose),
    "toGray": (colour, 1, lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2GRAY)),
    "toYCrCb": (colour, 1, lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2YCrCb)),
    "toLab": (colour, 2, lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2Lab)),
    "threshold": (gray, 0, lambda m: cv2.threshold(m, 128, 255, cv2.THRESH_BINARY)[1]),
    "resize": (colour, 1, lambda m: cv2.resize(m, (500, 333))),
    "resizeArea": (colour, 1, lambda m: cv2.resize(m, (100, 70), interpolation=cv2.INTER_AREA)),
    "warpAffine": (real, 0.04, lambda m: cv2.warpAffine(m, rotation, (320, 240))),
    "blur": (colour, 1, lambda m: cv2.blur(m, (7, 7))),
    "GaussianBlur": (colour, 2, lambda m: cv2.GaussianBlur(m, (7, 7), 1.5)),
    "medianBlur": (colour, 0, lambda m: cv2.medianBlur(m, 5)),
    "bilateralFilter": (gray, 1, lambda m: cv2.bilateralFilter(m, 7, 30, 3)),
    "filter2D": (real, 1e-4, lambda m: cv2.filter2D(m, -1, disc.astype(np.float32))),
    "Sobel": (gray, 0, lambda m: cv2.Sobel(m, cv2.CV_16S, 1, 0)),
    "Laplacian": (real, 1e-4, lambda m: cv2.Laplacian(m, -1, ksize=5)),
    # OpenCV's two algorithms treat the outermost pixels differently.
    "Canny": (gray, 0, lambda m: as_array(cv2.Canny(m, 40, 100))[1:-1, 1:-1]),
    "erode": (colour, 0, lambda m: cv2.erode(m, disc)),
    "pyrDown": (colour, 1, cv2.pyrDown),
    "pyrUp": (gray, 1, cv2.pyrUp),
    "equalizeHist": (gray, 1, cv2.equalizeHist),
    "CLAHE": (gray, 1, lambda m: cv2.createCLAHE().apply(m)),
    "integral": (gray, 0, cv2.integral),
    "cornerHarris": (real, 1e-6, lambda m: cv2.cornerHarris(m, 3, 3, 0.04)),
    "sum": (colour, 0, cv2.sumElems),
    "minMax": (real, 0, lambda m: cv2.minMaxLoc(m)[:2]),
    "countNonZero": (gray, 0, cv2.countNonZero),
    "meanStdDev": (real, 1e-5, lambda m: [as_array(part) for part in cv2.meanStdDev(m)]),
    "reduce": (real, 1e-3, lambda m: cv2.reduce(m, 1, cv2.REDUCE_SUM)),
    "exp": (real, 1e-5, cv2.exp),
    "pow": (real, 1e-5, lambda m: cv2.pow(m, 2.2)),
    "gemm": (real, 1e-3, lambda m: cv2.gemm(m, m, 1, m, 0, flags=cv2.GEMM_2_T)),
    "dft": (real, 0.05, lambda m: cv2.dft(m, flags=cv2.DFT_COMPLEX_OUTPUT)),
}


def as_array(result: object) -> Any:  # noqa: ANN401
    return np.asarray(result.get() if isinstance(result, cv2.UMat) else result, dtype=np.float64)


def main() -> None:
    if not cv2.ocl.useOpenCL() or cv2.ocl.Device_getDefault().vendorName() != "Heddle":
        sys.exit("OpenCV does not use Heddle")
    wrong = 0
    for name, (image, tolerance, operation) in OPERATIONS.items():
        difference = np.abs(as_array(operation(cv2.UMat(image))) - as_array(operation(image))).max()
        print(f"{name}: differs by {difference:g}, may by {tolerance:g}", flush=True)
        wrong += not difference <= tolerance
    if wrong:
        sys.exit(f"{wrong} operations differ")
    print("all operations agree")


main()
