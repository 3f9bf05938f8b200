package rig

import (
	"context"
	"encoding/binary"
	"io"
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka connects to a broker that leads one partition, and has too few replicas to take a write.
func (s *Server) Kafka(context.Context, string, string) (net.Conn, error) {
	return s.serve(func(conn net.Conn) {
		for {
			var size int32
			if binary.Read(conn, binary.BigEndian, &size) != nil {
				return
			}
			frame := make([]byte, size)
			if _, err := io.ReadFull(conn, frame); err != nil {
				return
			}
			// The header has the kind, its version and an id. No answer depends on the body.
			resp := s.answerKafka(kmsg.Key(binary.BigEndian.Uint16(frame)))
			if resp == nil {
				return
			}
			resp.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
			answer := resp.AppendTo(append([]byte{}, frame[4:8]...))
			conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(answer))), answer...))
		}
	}), nil
}

func (s *Server) answerKafka(key kmsg.Key) kmsg.Response {
	switch key {
	case kmsg.ApiVersions: // only versions whose header has no tags
		resp := kmsg.NewPtrApiVersionsResponse()
		for key, most := range map[kmsg.Key]int16{kmsg.Produce: 7, kmsg.Metadata: 7, kmsg.InitProducerID: 1, kmsg.ApiVersions: 4} {
			resp.ApiKeys = append(resp.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: int16(key), MaxVersion: most})
		}
		return resp
	case kmsg.Metadata:
		return &kmsg.MetadataResponse{
			Brokers: []kmsg.MetadataResponseBroker{{Host: "127.0.0.1", Port: 1}},
			Topics: []kmsg.MetadataResponseTopic{{
				Topic: kmsg.StringPtr("orders"), Partitions: []kmsg.MetadataResponseTopicPartition{{Replicas: []int32{0}, ISR: []int32{0}}},
			}},
		}
	case kmsg.InitProducerID:
		return &kmsg.InitProducerIDResponse{ProducerID: 1}
	case kmsg.Produce:
		const notEnoughReplicas = 19
		var partition kmsg.ProduceResponseTopicPartition
		if s.fails() {
			partition.ErrorCode = notEnoughReplicas
		}
		return &kmsg.ProduceResponse{Topics: []kmsg.ProduceResponseTopic{{Topic: "orders", Partitions: []kmsg.ProduceResponseTopicPartition{partition}}}}
	}
	return nil
}
