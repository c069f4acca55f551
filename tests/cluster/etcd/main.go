// Command etcd serves a throwaway store for the test cluster: etcd DIRECTORY CLIENT_URL.
//
// It is a module of its own to keep etcd out of the product's dependencies. The packaged 3.4
// builds will not do: they cannot back the API server's consistent reads from its cache.
package main

import (
	"log"
	"net/url"
	"os"

	"go.etcd.io/etcd/server/v3/embed"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: etcd DIRECTORY CLIENT_URL")
	}
	clients, err := url.Parse(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	config := embed.NewConfig()
	config.Dir = os.Args[1]
	config.LogLevel = "warn"
	config.UnsafeNoFsync = true
	config.ListenClientUrls = []url.URL{*clients}
	config.AdvertiseClientUrls = config.ListenClientUrls
	config.ListenPeerUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	server, err := embed.StartEtcd(config)
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(<-server.Err())
}
