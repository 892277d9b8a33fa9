//! What plays on each layer.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::LayerId;
use super::playback::{Track, TrackId};
use crate::event::AnimationId;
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
    tracks: Chunked<Track>,
    free: Vec<u32>,
}

/// A playlist for each layer on which anything has been played.
#[derive(Clone, Default)]
pub(crate) struct Playlists {
    lists: Vec<Playlist>,
    by_layer: Arc<BTreeMap<NodeId, u32>>,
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
        let Playlist { tracks, free, .. } = &mut self.lists[list as usize];
        let slot = free.pop().unwrap_or(tracks.len() as u32);
        let ticket = tracks.get(slot).map_or(0, Track::fresh_ticket);
        tracks.put(slot, Track::reserved(serial, frame_count, ticket));
        AnimationId { serial, list, slot }
    }

    fn add(&mut self, layer: Option<LayerId>) -> u32 {
        let list = self.vacant.pop().unwrap_or_else(|| {
            let (tracks, free) = Default::default();
            self.lists.push(Playlist { layer, rank: 0, is_paused: false, rate: 1.0, tracks, free });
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
        self[track] = Track::reserved(0, None, self[track].fresh_ticket());
        self.lists[track.list as usize].free.push(track.slot);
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
        self.lists
            .get(id.list as usize)?
            .tracks
            .get(id.slot)
            .filter(|track| track.serial == id.serial)
    }

    #[inline]
    pub fn id(&self, track: TrackId) -> AnimationId {
        AnimationId { serial: self[track].serial, list: track.list, slot: track.slot }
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
        let tracks = &self.lists[list as usize].tracks;
        let slots = (0..tracks.len() as u32)
            .map(move |slot| (slot, &tracks[slot]))
            .filter(|(_, own)| own.serial != 0);
        slots.map(move |(slot, own)| (AnimationId { serial: own.serial, list, slot }, own))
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
        self.lists.iter_mut().for_each(|list| list.tracks.freeze());
    }

    pub fn thaw(&mut self) {
        self.lists.iter_mut().for_each(|list| list.tracks.thaw());
    }

    pub fn restore(&mut self, source: &Self) {
        self.lists.truncate(source.lists.len());
        for (own, source) in self.lists.iter_mut().zip(&source.lists) {
            (own.layer, own.rank, own.is_paused, own.rate) =
                (source.layer, source.rank, source.is_paused, source.rate);
            own.tracks.restore(&source.tracks);
            own.free.clone_from(&source.free);
        }
        self.lists.extend_from_slice(&source.lists[self.lists.len()..]);
        self.by_layer.clone_from(&source.by_layer);
        self.vacant.clone_from(&source.vacant);
        self.is_unreviewed = source.is_unreviewed;
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let none = Chunked::default();
        let beyond = |(at, own): (usize, &Playlist)| {
            let twin = other.lists.get(at).map_or(&none, |twin| &twin.tracks);
            size_of::<Playlist>()
                + size_of_val(&own.free[..])
                + own.tracks.bytes_beyond(twin, |track, _| track.heap_bytes())
        };
        self.lists.iter().enumerate().map(beyond).sum()
    }
}

impl Index<TrackId> for Playlists {
    type Output = Track;

    #[inline]
    fn index(&self, track: TrackId) -> &Track {
        &self.lists[track.list as usize].tracks[track.slot]
    }
}

impl IndexMut<TrackId> for Playlists {
    #[inline]
    fn index_mut(&mut self, track: TrackId) -> &mut Track {
        &mut self.lists[track.list as usize].tracks[track.slot]
    }
}
