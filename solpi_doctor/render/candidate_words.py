"""What both gates say of a candidate."""

from solpi_doctor.install.shipment import Route

TRIED_AS: dict[Route, str] = {
    "npm": "the files that npm would publish, with production dependencies",
    "git": "the files that git tracks, with production dependencies",
    "folder": "the folder as it lies",
    "tarball": "the tarball, installed with scripts off",
    "registry": "the published package, installed with scripts off",
}
