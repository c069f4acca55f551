package kube

import (
	"bytes"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/apis"
)

// An answer in protobuf is this prefix and a runtime.Unknown. That has a type and then a content, and a list has its
// metadata and then its items (apimachinery pkg/runtime/serializer/protobuf).
const (
	protobufPrefix = "k8s\x00"
	headField      = 1
	contentField   = 2
)

// eachItem passes on the items of a page of a list, and returns the page's metadata. It decodes protobuf one item at
// a time: 500 workloads take 30 MB together, of which little is kept.
func eachItem(page rest.Result, take func(runtime.Object)) (metav1.ListInterface, error) {
	body, _ := page.Raw() // the caller has seen the error
	if fresh, list := protobufList(body); fresh != nil {
		position := &metav1.ListMeta{}
		return position, eachField(list, position.Unmarshal, func(encoded []byte) error {
			item := fresh()
			err := item.Unmarshal(encoded)
			if err == nil {
				take(item)
			}
			return err
		})
	}
	list, err := page.Get()
	if err != nil {
		return nil, err
	}
	position, err := meta.ListAccessor(list)
	if err != nil {
		return nil, err
	}
	return position, meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		take(item)
		return nil
	})
}

type protobufObject interface {
	runtime.Object
	Unmarshal([]byte) error
}

// protobufList returns a maker of empty items, and the encoded list. Both are nil for any other answer.
func protobufList(body []byte) (fresh func() protobufObject, list []byte) {
	envelope, isProtobuf := bytes.CutPrefix(body, []byte(protobufPrefix))
	var kind runtime.TypeMeta
	keep := func(content []byte) error {
		list = content
		return nil
	}
	if !isProtobuf || eachField(envelope, kind.Unmarshal, keep) != nil {
		return nil, nil
	}
	var isList bool
	kind.Kind, isList = strings.CutSuffix(kind.Kind, "List")
	fresh = func() protobufObject {
		item, _ := apis.Scheme.New(kind.GroupVersionKind()) // it is nil for a kind without a Go type
		decodable, _ := item.(protobufObject)
		return decodable
	}
	if !isList || fresh() == nil {
		return nil, nil
	}
	return fresh, list
}

var errDamaged = errors.New("the answer is damaged protobuf")

// eachField passes on a message's first two fields, without copying them.
func eachField(message []byte, head, content func([]byte) error) (err error) {
	for len(message) > 0 && err == nil {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return errDamaged
		}
		_, _, tag := protowire.ConsumeTag(message)
		value, _ := protowire.ConsumeBytes(message[tag:length])
		switch message = message[length:]; {
		case kind != protowire.BytesType:
		case number == headField:
			err = head(value)
		case number == contentField:
			err = content(value)
		}
	}
	return err
}
