//! What plays on each layer.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::LayerId;
use super::playback::{StepperTable, Track, TrackId};
use crate::event::AnimationId;
use crate::math::hash::FastMap;
use crate::scene::NodeId;
use crate::scene::chunked::Chunked;

/// The animations of one layer or folder, each with its playhead. They are paused, scaled, ordered
/// and removed with it.
#[derive(Clone)]
pub(crate) struct Playlist {
    /// `None` once the layer is gone, and for an animation that another object holds.
    pub layer: Option<LayerId>,
    /// The layer's place in the drawing order.
    pub rank: u32,
    /// These count the folders around the layer too.
    pub is_paused: bool,
    pub rate: f32,
    /// Zero in a free slot.
    serials: Chunked<u64>,
    /// It ends with the last that has been written, so a stage that is not playing has few.
    tracks: Chunked<Track>,
    free: Vec<u32>,
}

/// A playlist for each layer on which anything has been played.
#[derive(Clone, Default)]
pub(crate) struct Playlists {
    lists: Vec<Playlist>,
    pub steppers: StepperTable,
    by_layer: Arc<FastMap<NodeId, u32>>,
    /// Lists whose layers are gone, which the next new layers take over.
    vacant: Vec<u32>,
    /// A list has been made that does not have its layer's settings yet.
    is_unreviewed: bool,
}

impl Playlists {
    /// An id on `layer` for an animation that will be loaded later.
    pub fn reserve(
        &mut self,
        layer: Option<LayerId>,
        serial: u64,
        frame_count: Option<u64>,
    ) -> AnimationId {
        let list = layer
            .and_then(|layer| self.by_layer.get(&layer.0).copied())
            .unwrap_or_else(|| self.add(layer));
        let Playlist { serials, free, .. } = &mut self.lists[list as usize];
        let slot = free.pop().unwrap_or(serials.len() as u32);
        serials.put(slot, serial);
        if frame_count.is_some() {
            self[TrackId { list, slot }].details_mut().frame_count = frame_count;
        }
        AnimationId { serial, list, slot }
    }

    fn add(&mut self, layer: Option<LayerId>) -> u32 {
        let list = self.vacant.pop().unwrap_or_else(|| {
            let (serials, tracks, free) = Default::default();
            self.lists.push(Playlist {
                layer,
                rank: 0,
                is_paused: false,
                rate: 1.0,
                serials,
                tracks,
                free,
            });
            self.lists.len() as u32 - 1
        });
        (self.lists[list as usize].layer, self.is_unreviewed) = (layer, true);
        Arc::make_mut(&mut self.by_layer).extend(layer.map(|layer| (layer.0, list)));
        list
    }

    pub fn take_unreviewed(&mut self) -> bool {
        std::mem::take(&mut self.is_unreviewed)
    }

    /// Frees a track's slot.
    pub fn release(&mut self, track: TrackId) {
        self.steppers.remove(self[track].steppers());
        self[track].clear();
        let Playlist { serials, free, .. } = &mut self.lists[track.list as usize];
        serials[track.slot] = 0;
        free.push(track.slot);
    }

    /// If `node` was a layer, gives up its list and returns the animations that are to go with it.
    pub fn forget(&mut self, node: NodeId) -> Vec<AnimationId> {
        let Some(&list) = self.by_layer.get(&node) else { return Vec::new() };
        let playing: Vec<_> = self.playing_on(LayerId(node)).collect();
        playing.iter().for_each(|&id| self[id.into()].is_transient = true);
        Arc::make_mut(&mut self.by_layer).remove(&node);
        self.lists[list as usize].layer = None;
        self.vacant.push(list);
        playing
    }

    pub fn get(&self, id: AnimationId) -> Option<&Track> {
        let serial = self.lists.get(id.list as usize)?.serials.get(id.slot)?;
        (*serial == id.serial).then(|| &self[id.into()])
    }

    #[inline]
    pub fn id(&self, track: TrackId) -> AnimationId {
        let serial = self.playlist(track).serials[track.slot];
        AnimationId { serial, list: track.list, slot: track.slot }
    }

    #[inline]
    pub fn playlist(&self, track: TrackId) -> &Playlist {
        &self.lists[track.list as usize]
    }

    /// The place in the drawing order of a track's layer, in 15 bits.
    #[inline]
    pub fn rank(&self, track: TrackId) -> u64 {
        self.playlist(track).rank.min(0x7fff).into()
    }

    pub fn of_layer_mut(&mut self, layer: LayerId) -> Option<&mut Playlist> {
        self.lists.get_mut(*self.by_layer.get(&layer.0)? as usize)
    }

    fn tracks_of(&self, list: u32) -> impl Iterator<Item = (AnimationId, &Track)> {
        let slots = 0..self.lists[list as usize].serials.len() as u32;
        let ids = slots.map(move |slot| self.id(TrackId { list, slot }));
        ids.filter(|id| id.serial != 0).map(|id| (id, &self[id.into()]))
    }

    pub fn tracks(&self) -> impl Iterator<Item = (AnimationId, &Track)> {
        (0..self.lists.len() as u32).flat_map(|list| self.tracks_of(list))
    }

    /// The animations on a layer that have not finished.
    pub fn playing_on(&self, layer: LayerId) -> impl Iterator<Item = AnimationId> {
        let tracks = self.by_layer.get(&layer.0).into_iter().flat_map(|&list| self.tracks_of(list));
        tracks.filter(|(_, track)| !track.is_finished).map(|(id, _)| id)
    }

    pub fn freeze(&mut self) {
        self.lists.iter_mut().for_each(|list| list.serials.freeze());
        self.lists.iter_mut().for_each(|list| list.tracks.freeze());
        self.steppers.freeze();
    }

    pub fn thaw(&mut self) {
        self.lists.iter_mut().for_each(|list| list.tracks.thaw());
        self.steppers.thaw();
    }

    pub fn restore(&mut self, source: &Self) {
        self.lists.truncate(source.lists.len());
        for (own, source) in self.lists.iter_mut().zip(&source.lists) {
            (own.layer, own.rank, own.is_paused, own.rate) =
                (source.layer, source.rank, source.is_paused, source.rate);
            own.serials.restore(&source.serials);
            own.tracks.restore(&source.tracks);
            own.free.clone_from(&source.free);
        }
        self.lists.extend_from_slice(&source.lists[self.lists.len()..]);
        self.steppers.restore(&source.steppers);
        self.by_layer.clone_from(&source.by_layer);
        self.vacant.clone_from(&source.vacant);
        self.is_unreviewed = source.is_unreviewed;
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let (no_serials, no_tracks) = Default::default();
        let beyond = |(at, own): (usize, &Playlist)| {
            let twin = other.lists.get(at).map(|twin| (&twin.serials, &twin.tracks));
            let (serials, tracks) = twin.unwrap_or((&no_serials, &no_tracks));
            size_of::<Playlist>()
                + size_of_val(&own.free[..])
                + own.serials.bytes_beyond(serials, |_, _| 0)
                + own.tracks.bytes_beyond(tracks, |track, _| track.heap_bytes())
        };
        self.lists.iter().enumerate().map(beyond).sum::<usize>()
            + self.steppers.bytes_beyond(&other.steppers)
    }
}

impl Index<TrackId> for Playlists {
    type Output = Track;

    #[inline]
    fn index(&self, track: TrackId) -> &Track {
        static UNLOADED: Track = Track::UNLOADED;
        self.lists[track.list as usize].tracks.get(track.slot).unwrap_or(&UNLOADED)
    }
}

impl IndexMut<TrackId> for Playlists {
    #[inline]
    fn index_mut(&mut self, track: TrackId) -> &mut Track {
        let tracks = &mut self.lists[track.list as usize].tracks;
        if tracks.get(track.slot).is_none() {
            tracks.put(track.slot, Track::UNLOADED);
        }
        &mut tracks[track.slot]
    }
}
