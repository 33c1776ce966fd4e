"""Synthetic recordings whose every moment can be recognised, written with PyAV."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
from scipy.signal import correlate, resample_poly

from peakfinder.audio.reader import as_float

RATE = 16_000
_BITS = 12  # of a frame's number, drawn as black and white bars
# Quick settings. AAC's noise substitution would also decode differently after every seek.
_TUNING = {
    "aac": {"aac_pns": "0", "aac_coder": "fast"},
    "libmp3lame": {"compression_level": "9"},
    "wmav2": {"b": "48000"},
    "libopus": {"compression_level": "0", "application": "lowdelay"},
}
_HDR_METADATA = {
    "x264-params": "cll=900,300:"
    "mastering-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
}


def babble(seconds, seed=0):
    """Noise in bursts like syllables, low enough in pitch to survive any codec."""
    noise = np.random.default_rng(seed).standard_normal(round(seconds * RATE / 8))
    time = np.arange(len(noise) * 8) / RATE
    bursts = np.sin(np.pi * (2.7 + 0.4 * seed) * time) ** 4 + 0.01
    return (0.15 * resample_poly(noise, 8, 1) * bursts).astype(np.float32)


def write_media(
    path,
    *tracks,
    codec="aac",
    rate=RATE,
    delay=0.0,
    retime=None,
    frame_times=(),
    fps=25,
    rotation=0,
    timecode=None,
    size=(96, 64),
    aspect=1,
    options=None,
    transfer=None,
):
    """Encode tracks given at RATE. `retime(seconds)` moves a packet; None loses it.

    With a `transfer` characteristic, the picture is HDR10-like: 10 bit, in BT.2020 colours.
    """
    with av.open(path, "w", options=options) as output:
        packets = []
        if len(frame_times):
            tuning = {"preset": "veryfast", "g": "100"} | (_HDR_METADATA if transfer else {})
            video = output.add_stream("libx264", fps, options=tuning)
            encoder = video.codec_context
            encoder.width, encoder.height = size
            encoder.pix_fmt = "yuv444p" if size[0] % 2 else "yuv420p"
            if transfer:
                encoder.pix_fmt, encoder.color_trc = "yuv420p10le", transfer
                encoder.color_primaries = encoder.colorspace = 9
            encoder.sample_aspect_ratio = aspect
            encoder.time_base = tick = Fraction(1, 120_000)
            video.set_display_rotation(rotation)
            if timecode:
                output.metadata["timecode"] = timecode
            for number, time in enumerate(frame_times):
                bars = (number >> np.arange(size[0]) * _BITS // size[0] & 1) * 255
                frame = av.VideoFrame.from_ndarray(np.tile(bars.astype("u1"), (size[1], 1)), "gray")
                frame.pts, frame.time_base = round(time / tick), tick
                packets += video.encode(frame)
            packets += video.encode(None)
        for track in map(np.atleast_2d, tracks):
            layout = {1: "mono", 2: "stereo"}[len(track)]
            audio = output.add_stream(codec, rate, layout=layout, options=_TUNING.get(codec))
            samples = np.ascontiguousarray(resample_poly(track, rate, RATE, axis=1), np.float32)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.rate, frame.pts, frame.time_base = rate, round(delay * rate), Fraction(1, rate)
            for packet in audio.encode(frame) + audio.encode(None):
                if retime:
                    if (seconds := retime(float(packet.pts * packet.time_base))) is None:
                        continue
                    packet.pts = packet.dts = round(seconds / packet.time_base)
                packets.append(packet)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def frame_number(frame):
    """Which of `write_media`'s frames this is."""
    row = frame.to_ndarray(format="gray")[frame.height // 2]
    bars = row[((np.arange(_BITS) + 0.5) * len(row) / _BITS).astype(int)] > 128
    return int(bars @ 2 ** np.arange(_BITS))


def read_all(stream, start=0, stop=None):
    """What `Stream.read` gives, as one float array."""
    nothing = np.zeros((len(stream.voices), 0), np.float32)
    return np.hstack([nothing, *map(as_float, stream.read(start, stop))])


def assert_splits_agree(recording):
    """Reads of consecutive spans, in threads, give the samples of one read from the start."""
    (stream,) = recording.streams
    whole = read_all(stream)
    assert abs(whole.shape[1] - stream.length) < 0.1 * stream.rate
    starts = [0, *sorted(np.random.default_rng(1).integers(1, stream.length, 4).tolist())]
    with ThreadPoolExecutor(2) as pool:
        parts = pool.map(lambda *span: read_all(stream, *span), starts, [*starts[1:], None])
    np.testing.assert_allclose(np.hstack(list(parts)), whole, atol=1e-4)
    assert not list(stream.read(stream.length + 9 * stream.rate))


def time_of(piece, whole):
    """When a piece of sound occurs in a longer one, both at RATE."""
    return int(correlate(whole, piece, "valid").argmax()) / RATE


def faded(sound):
    """A sound at RATE, with 5 ms of fade at each end."""
    from_edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    return sound * np.minimum(from_edge / (0.005 * RATE), 1)
