<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>job</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>dev.cleat</groupId>
      <artifactId>cleat-clj</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <configuration>
          <outputFile>target/uber.jar</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
