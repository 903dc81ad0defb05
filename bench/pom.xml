<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cleat</groupId>
    <artifactId>cleat-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cleat-bench</artifactId>
  <description>Benchmarks that compare Cleat with its peers</description>

  <dependencies>
    <dependency>
      <groupId>dev.cleat</groupId>
      <artifactId>cleat-clj</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jocl</groupId>
      <artifactId>jocl-blast</artifactId>
    </dependency>
    <dependency>
      <groupId>com.aparapi</groupId>
      <artifactId>aparapi</artifactId>
    </dependency>
  </dependencies>
</project>
