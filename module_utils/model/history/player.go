package history

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// Player answers questions as they were answered at one round of a history.
//
// A later release, or other options, may ask what the wait did not. Such a question gets the latest answer about the
// same objects. If there never is one it is refused, and a rule then does without.
type Player struct {
	serverTime time.Time
	round      int
	exact      map[Question]*standing
	topics     map[Question]*topic
}

// Reader is told when an answer that it was given has changed.
type Reader interface{ Wake() }

// standing is the answer to one question.
type standing struct {
	Status
	items map[types.NamespacedName]object.Object
	// gone has those that were deleted in the round goneIn.
	gone   []object.Object
	goneIn int
}

// topic has the questions that are about the same objects.
type topic struct {
	latest  *standing
	readers map[Reader]bool
}

func topicOf(q Question) Question {
	query := q.Query
	q.Query = object.Query{Namespace: query.Namespace, Name: query.Name, Selector: query.Selector, Fields: query.Fields}
	q.Query.Group, q.Query.Kind = query.Group, query.Kind
	q.Request.Path, q.Request.Once = "", false
	return q
}

// NewPlayer returns one to which every question of the history has yet to be answered.
func NewPlayer(h *History) *Player {
	p := &Player{exact: map[Question]*standing{}, topics: map[Question]*topic{}}
	for _, answer := range h.Answers() {
		if p.exact[answer.Question] == nil {
			p.exact[answer.Question] = &standing{items: map[types.NamespacedName]object.Object{}}
			p.topics[topicOf(answer.Question)] = &topic{latest: &standing{}, readers: map[Reader]bool{}}
		}
	}
	return p
}

// Play moves on to a round of the history.
func (p *Player) Play(round Round) {
	p.serverTime, p.round = cmp.Or(round.ServerTime, p.serverTime), p.round+1
	for _, answer := range round.Answers {
		s, topic := p.exact[answer.Question], p.topics[topicOf(answer.Question)]
		if s.goneIn != p.round {
			s.gone, s.goneIn = nil, p.round
		}
		s.Status, s.gone = answer.Status, append(s.gone, answer.Gone...)
		for _, name := range answer.Removed {
			delete(s.items, name)
		}
		for _, o := range answer.Put {
			s.items[NameOf(o)] = o
		}
		if s.State != object.Loading {
			topic.latest = s
		}
		for reader := range topic.readers {
			reader.Wake()
		}
		clear(topic.readers)
	}
}

// View is an object.View for one look. Afterwards, Busy and Lost say how far its answers could be trusted.
type View struct {
	Busy   bool
	Lost   error
	player *Player
	reader Reader
}

// View begins a look of the reader.
func (p *Player) View(reader Reader) *View { return &View{player: p, reader: reader} }

var errNotSaved = errors.New("the wait that was saved had not read it")

func (v *View) ask(q Question) (Status, object.ReadResult) {
	topic := v.player.topics[topicOf(q)]
	if topic == nil {
		return Status{}, object.ReadResult{State: object.Denied, Err: errNotSaved}
	}
	topic.readers[v.reader] = true
	s := cmp.Or(v.player.exact[q], topic.latest)
	if lost := s.Lost.restore(); lost != nil {
		v.Lost = lost
	} else if s.Busy || s.State == object.Loading {
		v.Busy = true
	}
	seen := object.ReadResult{State: s.State, APIVersion: s.APIVersion, ByName: s.ByName, Err: s.Err.restore()}
	if s.State != object.Loading {
		seen.Items = slices.SortedFunc(maps.Values(s.items), func(a, b object.Object) int {
			return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
		})
	}
	if s.goneIn == v.player.round {
		seen.Gone = s.gone
	}
	return s.Status, seen
}

// Read implements object.View.
func (v *View) Read(q object.Query) object.ReadResult {
	_, seen := v.ask(Ask(q))
	return seen
}

// Members implements object.View.
func (v *View) Members(q object.Query) object.ReadResult { return v.Read(q) }

// ReadAhead implements object.View. A history has no round trips to save.
func (v *View) ReadAhead(object.Query) {}

// Resolve implements object.View.
func (v *View) Resolve(kind object.Kind) (object.Resource, object.ReadResult) {
	if known, is := apis.Known(kind); is {
		return known.Resource, object.ReadResult{State: object.Loaded}
	}
	return v.Discover(kind)
}

// Discover implements object.View.
func (v *View) Discover(kind object.Kind) (object.Resource, object.ReadResult) {
	status, seen := v.ask(Question{Kind: kind})
	return status.Resource, seen
}

// Proxy implements object.View.
func (v *View) Proxy(request object.ProxyRequest) (object.ProxyResponse, object.ReadResult) {
	status, seen := v.ask(Question{Request: request})
	return status.Response, seen
}

// ServerTime implements object.View.
func (v *View) ServerTime() time.Time { return v.player.serverTime }
