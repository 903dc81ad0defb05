<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cleat</groupId>
    <artifactId>cleat-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cleat-core</artifactId>
  <description>Devices, memory and kernels</description>

  <properties>
    <cleat.internal>false</cleat.internal>
    <cleat.module>dev.cleat</cleat.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jocl</groupId>
      <artifactId>jocl</artifactId>
      <version>2.0.6</version>
    </dependency>
    <!-- Parses EXIF and TIFF tags. The excluded jars hold image codecs' support code, which the
         parsers do not use, and would register a provider with the application's ImageIO. -->
    <dependency>
      <groupId>com.twelvemonkeys.imageio</groupId>
      <artifactId>imageio-metadata</artifactId>
      <version>3.15.3</version>
      <exclusions>
        <exclusion>
          <groupId>com.twelvemonkeys.imageio</groupId>
          <artifactId>imageio-core</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.twelvemonkeys.common</groupId>
          <artifactId>common-io</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.twelvemonkeys.common</groupId>
          <artifactId>common-image</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
