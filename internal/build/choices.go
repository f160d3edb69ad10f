package build

import (
	"crypto/sha256"

	"github.com/heddle-cl/heddle/internal/build/cache"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Recall fills in what Remember has kept about an executable, if the disk cache still has it. Both arguments are pointers.
func (b *Binary) Recall(processor string, subject, value any) bool {
	store, err := cache.Open()
	if err != nil {
		return false
	}
	defer store.Close()
	data, found := store.Get(b.noteKey(processor, subject))
	return found && protocol.Decode(data, value) == nil
}

// Remember keeps what has been measured of an executable on one model of processor.
func (b *Binary) Remember(processor string, subject, value any) {
	if store, err := cache.Open(); err == nil {
		defer store.Close()
		store.Put(b.noteKey(processor, subject), protocol.Append(nil, value))
	}
}

func (b *Binary) noteKey(processor string, subject any) cache.Key {
	identity := installed().identity
	keyed := append(append(identity[:], b.digest[:]...), "measured on "+processor+"\x00"...)
	return sha256.Sum256(protocol.Append(keyed, subject))
}
