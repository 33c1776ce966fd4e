"""Diarization: who speaks when, told from the voices in one recording. It identifies nobody.

`hear_voices` runs the network, and `diarize` turns its outputs into a speaker for each step of
100 ms. docs/speakers.md has the method.
"""

from peakfinder.analysis.speakers.diarization.diarizer import diarize
from peakfinder.analysis.speakers.diarization.refinement import Embed
from peakfinder.analysis.speakers.diarization.speaker_model import SpeakerModel
from peakfinder.analysis.speakers.diarization.voices import Voices, hear_voices

__all__ = ["Embed", "SpeakerModel", "Voices", "diarize", "hear_voices"]
