"""An excerpt's sound and its spectrogram, as data URIs."""

import io
from base64 import b64encode

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

RATE_HZ = 24_000  # the highest of MPEG-2 layer III
TOP_HZ = 4_000  # of the spectrogram
_BIT_RATES = (16_000, 24_000, 32_000, 48_000)  # of MPEG-2 layer III; speech needs no more
_MAX_SOUND_BITS = 16_000_000  # in one page: 2 MB, or 2.7 MB once it is base64
_LAME_OPTIONS = {"compression_level": "7"}  # three times as fast as its default
_FADE_SECONDS = 0.02  # at each end, against clicks; set by hand
_WINDOW_SAMPLES = 360  # 15 ms, between a wideband and a narrowband spectrogram
_FFT_SAMPLES = 1024  # the window is padded to this, for smooth rows
_RANGE_DB = 55  # from the brightest colour to the darkest; set by eye
_DARK_TO_BRIGHT = ((13, 17, 33), (30, 42, 84), (52, 84, 140), (96, 140, 186), (186, 212, 232))


def _data_uri(kind: str, file: io.BytesIO) -> str:
    return f"data:{kind};base64,{b64encode(file.getvalue()).decode()}"


def bit_rate_for(seconds: float) -> int:
    """The best bit rate at which this much sound still makes a page that can be mailed."""
    fitting = (rate for rate in _BIT_RATES if rate * seconds <= _MAX_SOUND_BITS)
    return max(fitting, default=_BIT_RATES[0])


def sound(samples: np.ndarray, bit_rate: int) -> str:
    """Mono samples at RATE_HZ as MP3, which every browser plays."""
    from_edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    faded = samples.clip(-1, 1) * np.minimum(from_edge / (_FADE_SECONDS * RATE_HZ), 1)
    frame = av.AudioFrame.from_ndarray(faded[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = RATE_HZ, 0
    file = io.BytesIO()
    with av.open(file, "w", "mp3") as container:
        stream = container.add_stream(
            "libmp3lame", RATE_HZ, _LAME_OPTIONS, layout="mono", bit_rate=bit_rate
        )
        container.mux([*stream.encode(frame), *stream.encode(None)])  # type: ignore[union-attr]
    return _data_uri("audio/mpeg", file)


def spectrogram(samples: np.ndarray, columns: int) -> str:
    """0 to TOP_HZ from the bottom up, with Praat's pre-emphasis of 6 dB an octave."""
    padded = np.pad(np.diff(samples, prepend=samples[:1]), _WINDOW_SAMPLES // 2)
    centres = ((np.arange(columns) + 0.5) / columns * len(samples)).astype(int)
    frames = sliding_window_view(padded, _WINDOW_SAMPLES)[centres] * np.hanning(
        _WINDOW_SAMPLES
    ).astype(np.float32)
    bins = np.fft.rfft(frames, _FFT_SAMPLES)[:, : TOP_HZ * _FFT_SAMPLES // RATE_HZ + 1]
    level_db = 20 * np.log10(np.abs(bins) + 1e-9)
    top_db = max(np.percentile(level_db, 99.8), -60)  # so that silence stays dark
    brightness = np.clip(1 + (level_db.T[::-1] - top_db) / _RANGE_DB, 0, 1) ** 1.5
    stops = np.linspace(0, 1, len(_DARK_TO_BRIGHT))
    shades = np.linspace(0, 1, 256)
    palette = np.column_stack(
        [np.interp(shades, stops, part) for part in np.transpose(_DARK_TO_BRIGHT)]
    )
    colours = palette.astype(np.uint8)[(brightness * 255).astype(np.uint8)]
    file = io.BytesIO()
    Image.fromarray(colours).save(file, "JPEG", quality=70, optimize=True)
    return _data_uri("image/jpeg", file)
