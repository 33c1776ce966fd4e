"""Audio from any file or array, block by block, on the timeline that a player shows."""

from peakfinder.audio.opening import MEDIA_SUFFIXES, is_media, open_recording
from peakfinder.audio.recording import MediaPart, Recording, Stream

__all__ = ["MEDIA_SUFFIXES", "MediaPart", "Recording", "Stream", "is_media", "open_recording"]
