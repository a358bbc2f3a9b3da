package dev.ratelimit.remote;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A way to a server on loopback that can be made long, or be pinched so that nothing passes and nothing closes. */
final class Cable implements AutoCloseable {
    private final ServerSocket entrance = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    private final List<Closeable> ends = new CopyOnWriteArrayList<>(List.of(entrance));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final long delayMillis;
    volatile boolean pinched;

    Cable(String host, long delayMillis) throws IOException {
        this.delayMillis = delayMillis;
        int port = Integer.parseInt(host.substring(host.indexOf(':') + 1));
        threads.submit(() -> {
            while (!entrance.isClosed()) {
                Socket client = entrance.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                ends.addAll(List.of(client, server));
                threads.submit(() -> carry(client, server));
                threads.submit(() -> carry(server, client));
            }
            return null;
        });
    }

    String host() {
        return "127.0.0.1:" + entrance.getLocalPort();
    }

    private Void carry(Socket from, Socket to) throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        byte[] bytes = new byte[8192];
        for (int count = from.getInputStream().read(bytes);
                count > 0;
                count = from.getInputStream().read(bytes)) {
            do {
                Thread.sleep(delayMillis);
            } while (pinched);
            to.getOutputStream().write(bytes, 0, count);
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        for (Closeable end : ends) {
            end.close();
        }
    }
}
