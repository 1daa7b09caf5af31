"""A record reduced to what is compared: a curve, a peak or a modulus."""

from orchestrator.errors import InputError
from orchestrator.readers.curves import noise
from orchestrator.readers.curves.cleaning import MOST_POINTS, clean, sign_of, smoothed, thinned
from orchestrator.readers.curves.modulus import modulus_of
from orchestrator.readers.curves.records import Record
from orchestrator.readers.curves.specimen import Specimen
from orchestrator.study.measurement import UNITS


def specimen_of(record: Record, thorough: bool = True) -> Specimen:
    if record.abscissa is None:
        return _peak_of(smoothed(record.mended()) if thorough else record)
    try:
        cleaned = clean(record, UNITS[record.abscissa], thorough=thorough)
    except ValueError as error:
        raise InputError(f"{record.name}: {error}") from None
    x, y = cleaned.curve
    raw_x, raw_y = thinned(*cleaned.raw, 2 * MOST_POINTS)
    what = record.name, record.abscissa, record.ordinate, float(y.max())
    return Specimen(*what, x, y, raw_x, raw_y, remarks=cleaned.remarks, errors=cleaned.errors)


def _peak_of(record: Record) -> Specimen:
    if record.no_curve:
        record = record.saying(f"Only the peak is used. {record.no_curve}")
    peak = float((sign_of(record.y) * record.y).max())
    return Specimen(record.name, None, record.ordinate, peak, remarks=record.remarks)


def modulus_from(record: Record, thorough: bool = True) -> Specimen:
    """In a typed table of turning points, each cycle would look like a spike."""
    if thorough and len(record.y) >= noise.DENSE:
        record = smoothed(record.mended(), elastic=True)
    try:
        modulus, how = modulus_of(record)
    except ValueError as error:
        raise InputError(f"{record.name}: {error}") from None
    return Specimen(record.name, None, "stress", modulus, remarks=(*record.remarks, how))
